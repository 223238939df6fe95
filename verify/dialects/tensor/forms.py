"""What the tensor ops share."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import combinations

from verify.dialects.memref.forms import filled
from verify.ir.errors import IllTyped
from verify.ir.types import DYNAMIC, TensorType, Type, shape_of
from verify.semantics.lanes import Lanes
from verify.semantics.machine import Machine
from verify.semantics.tensors import Index, Tensor
from verify.terms.term import TRUE, Term, all_of, any_of


def tensor_type(type: Type) -> TensorType:
    if not isinstance(type, TensorType):
        raise IllTyped(f"needs a tensor, not {type}")
    return type


def sizes_from(m: Machine, static: Iterable[int], dynamic: Iterator[Term]) -> Index:
    sizes = filled(m, static, dynamic)
    m.undefined_if(any_of(size.is_negative for size in sizes), "a negative size")
    return sizes


def expect_sizes(m: Machine, tensor: Tensor, sizes: Iterable[Term]) -> None:
    pairs = zip(tensor.sizes, sizes, strict=True)
    m.undefined_if(any_of(have.ne(want) for have, want in pairs), "a tensor of another size")


def as_declared(m: Machine, tensor: Tensor) -> Tensor:
    """With the static sizes of the op's result, which must be its own."""
    pairs = zip(shape_of(m.op.type), tensor.sizes, strict=True)
    sizes = tuple(have if want == DYNAMIC else m.index(want) for want, have in pairs)
    expect_sizes(m, tensor, sizes)
    return Tensor(sizes, tensor.at)


def overlaid(
    m: Machine, condition: Term, new: Callable[[], Lanes], old: Tensor, index: Index
) -> Lanes:
    """`new()` where the condition holds, else the old element. An arm out of reach is not read."""
    if condition.value is not None:
        return new() if condition.value else old.at(index)
    return m.select(condition, new(), old.at(index))


def countable_if(m: Machine, fits: Term) -> None:
    """No real tensor outgrows an index, so a source may count on it. In a target, sizes wrap."""
    m.record.counts_elements |= fits is not TRUE
    if m.is_source:
        m.undefined_if(~fits, "more elements than an index can count")


def distinct(m: Machine, places: Sequence[tuple[Term, Index]]) -> None:
    """No two of the places whose guards hold may be the same."""
    if _plainly_differ([index for _, index in places]):
        return
    clashes = []
    for (first, here), (second, there) in combinations(places, 2):
        m.budget.spend()
        clashes.append(first & second & all_of(map(Term.eq, here, there)))
    m.undefined_if(any_of(clashes), "an index that is given twice")


def _plainly_differ(indices: Sequence[Index]) -> bool:
    """Whether they are one index moved by different constants."""
    bases = {tuple(map(_without_constant, index)) for index in indices}
    return len(bases) == 1 and len(set(indices)) == len(indices)


def _without_constant(term: Term) -> Term | None:
    if term.value is not None:
        return None
    return term.args[0] if term.op == "add" and term.args[1].value is not None else term
