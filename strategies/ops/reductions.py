"""The `vector` ops that combine lanes."""

from itertools import combinations

from strategies.draft import Draft
from strategies.listing import Operand, listed
from strategies.ops.description import Family, fastmath, properties, same_type, scalars, vectors
from strategies.types import Type, is_float, is_sized

family = Family("reduction", "vector.")
FAMILIES = (family,)
op = family.op

_INTEGER_KINDS = ("add", "mul", "minsi", "minui", "maxsi", "maxui", "and", "or", "xor")
_FLOAT_KINDS = {
    **dict.fromkeys(("add", "mul", "maximumf", "minimumf"), 0),
    **dict.fromkeys(("maxnumf", "minnumf"), 18),
    **dict.fromkeys(("maximumnumf", "minimumnumf"), 24),
}
"""With the first version that has each."""


def combining_kind(b: Draft, type: Type, rare: int = 0) -> str:
    floats = [kind for kind, since in _FLOAT_KINDS.items() if since <= b.scope.version]
    return b.pick("kind", floats if is_float(type.element) else _INTEGER_KINDS, rare=rare)


op("fma", vectors(is_float))(same_type(3))


@op("reduction", vectors(most=1))
def reduction(b: Draft, x: Operand) -> Operand:
    kind, type = combining_kind(b, x.type), x.type.member
    operands = [x, b.operand(type)] if b.chance("accumulator") else [x]
    flags = fastmath(b, 18) if is_float(type.element) else ""
    return b.emit(f"<{kind}>, {listed(operands)}{flags} : {x.type} into {type}", type)


@op("reduction", scalars(), "accumulator", swept=False)
def onto(b: Draft, x: Operand) -> Operand:
    """Of lanes like those that the op before took, as where a long sum has been split."""
    like = b.before[1].type if b.before else x.type
    if (like.kind, like.rank, like.element) != ("vector", 1, x.type.element):
        like = b.shape(lambda shape: (shape.kind, len(shape.dims)) == ("vector", 1), x.type.element)
    text = f"<{combining_kind(b, like, rare=2)}>, {b.operand(like)}, {x} : {like} into {x.type}"
    return b.emit(text, x.type)


@op("multi_reduction", vectors(least=1))
def multi_reduction(b: Draft, x: Operand) -> Operand:
    kind, axes = combining_kind(b, x.type), range(x.type.rank)
    subsets = [subset for count in axes for subset in combinations(axes, count + 1)]
    reduced = b.pick("dims", [*subsets * 4, ()])
    type = x.type.part(*(x.type.dims[axis] for axis in axes if axis not in reduced))
    flags = fastmath(b, 24) if is_float(type.element) else ""
    text = f"<{kind}>, {x}, {b.operand(type)}{flags} [{listed(reduced)}] : {x.type} to {type}"
    return b.emit(text, type)


@op("scan", vectors(least=1))
def scan(b: Draft, x: Operand) -> Operand:
    kind, axis = combining_kind(b, x.type), b.pick("dim", range(x.type.rank))
    initial = b.operand(x.type.sized(*x.type.dims[:axis], *x.type.dims[axis + 1 :]))
    how = f"reduction_dim = {axis}, inclusive = {b.pick('inclusive', ('true', 'false'))}"
    text = f"<{kind}>, {x}, {initial} {properties(b, how)} : {x.type}, {initial.type}"
    return b.emit_several(text, x.type, initial.type)


@op("outerproduct", vectors(least=1, most=1))
def outerproduct(b: Draft, x: Operand) -> Operand:
    columns = b.pick("columns", ((), (1,), (2,), (3,), (4,)))
    right, type = b.operand(x.type.part(*columns)), x.type.sized(*x.type.dims, *columns)
    if not b.chance("accumulator"):
        return b.emit(f"{x}, {right} : {x.type}, {right.type}", type)
    kind = f"{{kind = #vector.kind<{combining_kind(b, x.type, rare=2)}>}}"
    return b.emit(f"{x}, {right}, {b.operand(type)} {kind} : {x.type}, {right.type}", type)


_SUMS_START_AT = ("0", "0", "0", "1", "-1")
# The dimensions of the left operand, the right operand and the result, by the left one's rank.
_CONTRACTIONS = {
    1: ("k k ", "k kn n", "k nk n"),
    2: (
        *("mk k m", "km k m", "mk kn mn", "mk nk mn", "km kn mn", "km nk mn", "mk kn nm"),
        *("mk mk m", "km mk m", "kl kl ", "kl lk "),
    ),
    3: ("bmk bkn bmn", "bmk bk bm", "mkl kl m", "mkl lkn mn", "mbk kb bm"),
}


@op("contract", vectors(is_sized, least=1, most=3))
def contract(b: Draft, x: Operand) -> Operand:
    left, right, result = b.pick("maps", _CONTRACTIONS[x.type.rank]).split(" ")
    sizes = dict(zip(left, x.type.dims, strict=True))
    if "n" in right:
        sizes["n"] = b.pick("columns", (1, 2, 3))
    axes = sorted(sizes, key="bmnkl".index)
    names = {axis: f"d{number}" for number, axis in enumerate(axes)}
    maps = (
        f"affine_map<({listed(names.values())}) -> ({listed(names[axis] for axis in used)})>"
        for used in (left, right, result)
    )
    iterators = ('"parallel"' if axis in result else '"reduction"' for axis in axes)
    other = b.operand(x.type.part(*(sizes[axis] for axis in right)))
    total = b.operand(x.type.part(*(sizes[axis] for axis in result)), _SUMS_START_AT)
    attributes = (
        f"indexing_maps = [{listed(maps)}], iterator_types = [{listed(iterators)}], "
        f"kind = #vector.kind<{combining_kind(b, x.type, rare=4)}>"
    )
    types = f"{x.type}, {other.type} into {total.type}"
    return b.emit(f"{{{attributes}}} {x}, {other}, {total} : {types}", total.type)
