"""Ops that move the lanes of vectors, arrays and structs."""

from collections.abc import Sequence

from verify.dialects.forms import require_same
from verify.dialects.spirv.forms import (
    checked,
    first_type,
    new_dialect,
    part_count,
    part_type,
    require_scalar_integers,
    require_vector,
)
from verify.ir.errors import IllTyped, Unsupported, require
from verify.ir.program import Operation
from verify.ir.text.attr_kinds import Integers
from verify.ir.text.syntax import ANY_COUNT, Form
from verify.ir.types import (
    PointerType,
    StructType,
    Type,
    VectorType,
    element_of,
    lane_count,
    nested_types,
)
from verify.semantics.lanes import Lanes, parts
from verify.semantics.machine import Machine
from verify.terms.term import FALSE, Term

dialect = new_dialect()
op = dialect.op

_OUTSIDE = "an index that is out of range or poison"

MAX_CONSTITUENTS = 65_532  # An instruction has at most 65,535 words, and three are not operands.
UNDEFINED_COMPONENT = -1
INDICES = Integers("indices", suffix=" : i32")
COMPONENTS = Integers("components", suffix=" : i32")


def _construct_typing(op: Operation) -> None:
    types, needed = op.operand_types, part_count(op.type)
    require(len(types) <= MAX_CONSTITUENTS, f"cannot have over {MAX_CONSTITUENTS:,} operands")
    if isinstance(op.type, VectorType):
        require(len(types) > 1, "needs at least two operands for a vector")
        types = tuple(element_of(type) for type in types for _ in range(_length(type)))
    require(len(types) == needed, f"has {len(types)} parts, but {op.type} needs {needed}")
    for index, type in enumerate(types):
        require_same(part_type(op.type, index), type)


def _length(type: Type) -> int:
    return lane_count(type) if isinstance(type, VectorType) else 1


_CONSTRUCT = Form("$* $attrs : $F", _construct_typing, ANY_COUNT, older=(("$* $attrs : $R", 15),))


@op("spirv.CompositeConstruct", checked(_CONSTRUCT))
def composite_construct(m: Machine, *constituents: Lanes) -> Lanes:
    if any(isinstance(type, PointerType) for type in nested_types(m.op.type)):
        raise Unsupported("a pointer in a composite")
    return tuple(lane for constituent in constituents for lane in constituent)


def _locate(type: Type, indices: Sequence[int]) -> tuple[Type, int]:
    """The type of a nested part, and its first lane."""
    require(indices, "needs at least one index")
    start = 0
    for index in indices:
        part = part_type(type, index)
        if isinstance(type, StructType):
            start += sum(map(lane_count, type.members[:index]))
        else:
            start += index * lane_count(part)
        type = part
    return type, start


def _extracted(op: Operation) -> list[Type]:
    return [_locate(op.operands[0].type, op["indices"])[0]]


def _extract_typing(op: Operation) -> None:
    require_same(op.type, *_extracted(op))


def _insert_typing(op: Operation) -> None:
    part, composite = op.operand_types
    require_same(op.type, composite)
    require_same(part, _locate(composite, op["indices"])[0])


_EXTRACT = Form("$0$indices $attrs : $T0", _extract_typing, 1, 1, (INDICES,), _extracted)
_INSERT = Form("$0, $1$indices $attrs : $T0 into $R", _insert_typing, 2, 1, (INDICES,))


@op("spirv.CompositeExtract", checked(_EXTRACT))
def composite_extract(m: Machine, composite: Lanes) -> Lanes:
    type, start = _locate(m.op.operands[0].type, m["indices"])
    return composite[start : start + lane_count(type)]


@op("spirv.CompositeInsert", checked(_INSERT))
def composite_insert(m: Machine, part: Lanes, composite: Lanes) -> Lanes:
    _, start = _locate(m.op.type, m["indices"])
    return composite[:start] + part + composite[start + len(part) :]


def _shuffle_typing(op: Operation) -> None:
    require_same(*(require_vector(type).element for type in (op.type, *op.operand_types)))
    count, available = len(op["components"]), sum(map(lane_count, op.operand_types))
    if count != lane_count(op.type):
        raise IllTyped(f"has {count} components for a {op.type}")
    for component in op["components"]:
        if not UNDEFINED_COMPONENT <= component < available:
            raise IllTyped(f"has the component {component}, but {available} lanes to pick from")


_SHUFFLE = Form(
    "$attrs $components $0, $1 : $T0, $T1 -> $R",
    _shuffle_typing,
    2,
    attributes=(COMPONENTS,),
    older=(("$attrs $components $0 : $T0, $1 : $T1 -> $R", 17),),
)


@op("spirv.VectorShuffle", checked(_SHUFFLE))
def vector_shuffle(m: Machine, first: Lanes, second: Lanes) -> Lanes:
    lanes, element = first + second, element_of(m.op.type)
    return tuple(
        m.undefined(element)[0] if component == UNDEFINED_COMPONENT else lanes[component]
        for component in m["components"]
    )


def _component(op: Operation) -> list[Type]:
    return [require_vector(op.operands[0].type).element]


def _dynamic_extract_typing(op: Operation) -> None:
    require_same(op.type, *_component(op))
    require_scalar_integers(op.operands[1].type)


def _dynamic_insert_typing(op: Operation) -> None:
    vector, component, index = op.operand_types
    require_same(op.type, vector)
    require_same(component, *_component(op))
    require_scalar_integers(index)


def _position(m: Machine, count: int, index: Lanes) -> tuple[Term, Term]:
    """A dynamic index, which is signed, and whether it misses all of `count` parts."""
    bits, poison, _ = m.use(index[0])
    return bits, bits.uge(min(count, 1 << bits.width - 1)) | poison


def position_in(m: Machine, count: int, index: Lanes) -> Term:
    position, outside = _position(m, count, index)
    m.undefined_if(outside, _OUTSIDE)
    return position


def _unless_outside(m: Machine, outside: Term, result: Lanes) -> Lanes:
    """The specification makes it undefined behaviour. Compilers treat it as poison."""
    if outside is not FALSE and m.assumes("index-in-range"):
        return tuple(m.poison_if(outside, lane) for lane in result)
    m.undefined_if(outside, _OUTSIDE)
    return result


@op(
    "spirv.VectorExtractDynamic",
    checked(Form("$0[$1] $attrs : $T0, $T1", _dynamic_extract_typing, 2, infer=_component)),
)
def vector_extract_dynamic(m: Machine, vector: Lanes, index: Lanes) -> Lanes:
    position, outside = _position(m, len(vector), index)
    return _unless_outside(m, outside, m.pick(position, parts(vector, 1)))


@op(
    "spirv.VectorInsertDynamic",
    checked(Form("$1, $0[$2] $attrs : $T0, $T2", _dynamic_insert_typing, 3, infer=first_type)),
)
def vector_insert_dynamic(m: Machine, vector: Lanes, component: Lanes, index: Lanes) -> Lanes:
    position, outside = _position(m, len(vector), index)
    here = (FALSE if n >> position.width else position.eq(n) for n in range(len(vector)))
    lanes = (m.select(hit, component, (old,))[0] for hit, old in zip(here, vector, strict=True))
    return _unless_outside(m, outside, tuple(lanes))
