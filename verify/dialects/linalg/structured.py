"""A structured op: a nest of loops that reads an element of each operand, and runs a region.

Iterations run in order, as in the loops that the op is lowered to.
"""

from collections.abc import Sequence
from typing import Any

from verify.dialects.affine.expressions import evaluate
from verify.dialects.regions import require_region, require_types
from verify.ir.affine import AffineMap, Dim
from verify.ir.errors import Unsupported, require
from verify.ir.program import Operation, Value
from verify.ir.text.custom import Parser, Writer, words
from verify.ir.traits import Trait
from verify.ir.types import DYNAMIC, INDEX, MemRefType, TensorType, Type
from verify.semantics.control import Values
from verify.semantics.lanes import Lanes
from verify.semantics.loops import nest
from verify.semantics.machine import Machine
from verify.semantics.tensors import Index, Tensor, every_index, is_listed
from verify.semantics.views import View, index_in
from verify.terms.term import Term, any_of

TRAITS = frozenset({Trait.SPECULATABLE})

COUNTERS = Value(INDEX)
"""While a region runs, the machine's values hold the op's counters under this key."""


def sizes_of(type: Type) -> tuple[int, ...]:
    """Any other operand, a vector too, is one element."""
    return type.shape if isinstance(type, MemRefType | TensorType) else ()


def item_of(type: Type) -> Type:
    return type.element if isinstance(type, MemRefType | TensorType) else type


def read_group(p: Parser, word: str) -> list[Value]:
    """`ins(%a, %b : T, U)`, or nothing."""
    if not p.accept(word):
        return []
    p.expect("(")
    values = p.typed_values()
    p.expect(")")
    return values


def write_groups(w: Writer, inputs: Sequence[Value], outputs: Sequence[Value]) -> str:
    groups = ("ins", inputs), ("outs", outputs)
    return words(*(f"{word}({w.typed(values)})" for word, values in groups if values))


def require_structure(op: Operation, maps: Sequence[AffineMap], inputs: int) -> None:
    types, outputs = op.operand_types, op.operand_types[inputs:]
    require(len(maps) == len(types), "needs an indexing map for each operand")
    for type in outputs:
        require(isinstance(type, MemRefType | TensorType), f"cannot write to {type}")
    require_types(op.results, (x for x in outputs if isinstance(x, TensorType)), "has the results")
    trips: dict[int, int] = {}
    for indexing, type in zip(maps, types, strict=True):
        require(len(indexing.results) == len(sizes_of(type)), f"cannot index {type} by {indexing}")
        for loop, size in zip(indexing.axes, sizes_of(type), strict=True):
            if loop is not None and size != DYNAMIC:
                require(trips.setdefault(loop, size) == size, f"has two sizes for loop {loop}")
    require_region(op.regions[0], map(item_of, types), map(item_of, outputs))


class _Updated:
    """A tensor while it is an output. Its loops have constant counts, and so has each index."""

    def __init__(self, m: Machine, type: TensorType, initial: Tensor) -> None:
        if not is_listed(type):
            raise Unsupported(f"{m.op.name} into a large or dynamic tensor")
        self.type, self.initial, self.sizes = type, initial, initial.sizes
        self.written: dict[Index, Lanes] = {}

    def load(self, m: Machine, index: Index) -> Lanes:
        return self.written.get(index) or _element(m, self.initial, index)

    def store(self, m: Machine, index: Index, value: Lanes) -> None:
        self.written[index] = value

    def result(self, m: Machine) -> Tensor:
        indices = every_index(m, self.type.shape)
        lanes = tuple(lane for index in indices for lane in self.load(m, index))
        return Tensor.from_lanes(m, self.type, lanes)


def _element(m: Machine, operand: View | Tensor | _Updated | Lanes, index: Index) -> Lanes:
    if isinstance(operand, tuple):
        return operand
    if isinstance(operand, Tensor):
        m.undefined_if(~operand.contains(index), "an index out of range")
        return operand.at(index)
    return operand.load(m, index)


def _trip_counts(m: Machine, maps: Sequence[AffineMap], operands: Sequence[Any]) -> list[Term]:
    """Each loop runs over the first axis that it indexes alone. The others must be as long."""
    counts: dict[int, Term] = {}
    unequal = []
    for indexing, operand in zip(maps, operands, strict=True):
        sizes = () if isinstance(operand, tuple) else operand.sizes
        for loop, size in zip(indexing.axes, sizes, strict=True):
            if loop is not None:
                unequal.append(counts.setdefault(loop, size).ne(size))
    m.undefined_if(any_of(unequal), "operands whose sizes do not agree")
    return [counts[loop] for loop in sorted(counts)]


def _index(m: Machine, indexing: AffineMap, counters: Sequence[Lanes]) -> Index:
    coordinates = [
        counters[x.position] if isinstance(x, Dim) else evaluate(m, indexing, [x], counters)
        for x in indexing.results
    ]
    return index_in(m, coordinates)


def run_structured(
    m: Machine, maps: Sequence[AffineMap], inputs: int, given: Sequence[Any]
) -> list[Tensor]:
    [body], operands = m.op.regions, list(given)
    for number, type in enumerate(m.op.operand_types):
        if number >= inputs and isinstance(type, TensorType):
            operands[number] = _Updated(m, type, given[number])
    counts = _trip_counts(m, maps, operands)
    if m.op.results and any(count.value is None for count in counts):
        raise Unsupported(f"{m.op.name} on a dynamic tensor")

    updated = [x for x in operands if isinstance(x, _Updated)]

    def iteration(*arguments: Any) -> Values:
        counters = arguments[: len(counts)]
        places = [(x, _index(m, at, counters)) for x, at in zip(operands, maps, strict=True)]
        m.values[COUNTERS] = counters
        results = m.run(body, *[_element(m, *place) for place in places])
        for (output, index), value in zip(places[inputs:], results, strict=True):
            output.store(m, index, value)
        return updated

    outer = m.values.get(COUNTERS)
    try:
        nest(m, [(m.index(0), count, m.index(1)) for count in counts], updated, iteration)
    finally:
        m.values.pop(COUNTERS, None)
        if outer is not None:
            m.values[COUNTERS] = outer
    return [x.result(m) for x in updated]
