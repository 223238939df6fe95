"""Extracting and inserting at a position, which is static, dynamic or poison."""

from collections.abc import Callable, Sequence

from verify.dialects.changing import ChangingDialect
from verify.dialects.forms import is_integer, require_same
from verify.dialects.vector.forms import (
    AT_MOST_FLAT,
    Renamed,
    has_zero_rank,
    sizes_of,
    vector,
    vector_of,
    vector_or_scalar,
)
from verify.ir.errors import require
from verify.ir.program import Operation
from verify.ir.text.syntax import ANY_COUNT, Form, Spelling
from verify.ir.traits import PURE
from verify.ir.types import DYNAMIC, INDEX, Type, VectorType, element_of, shape_of
from verify.semantics.lanes import Lanes, parts
from verify.semantics.machine import Machine
from verify.terms.term import FALSE, Term, any_of

dialect = ChangingDialect(traits=PURE)
op = dialect.op

POISON = -1
POSITION = Renamed(
    "position",
    keys=("static_position", "position"),
    dense_since=18,
    dynamic_since=18,
    renamed_in=18,
)


def _at_position(
    m: Machine, static: Sequence[int], dynamic: Sequence[Lanes], act: Callable[[list[Term]], Lanes]
) -> Lanes:
    """What `act` gives for the coordinates. All of it is poison if one is out of range."""
    if POISON in static:
        return m.poison(m.op.type)
    shape = shape_of(m.op.operands[-1 - len(dynamic)].type)
    given = (m.use(lane) for [lane] in dynamic)
    coordinates, faults = [], []
    for number, size in zip(static, shape, strict=False):
        bits, poison = next(given)[:2] if number == DYNAMIC else (m.index(number), FALSE)
        coordinates.append(bits.zext(max(bits.width, size.bit_length())))
        faults.append(poison | bits.uge(size))
    outside = any_of(faults)
    lanes = act(coordinates)
    return tuple(m.poison_if(outside, lane) for lane in lanes)


def _extract(m: Machine, static: Sequence[int], source: Lanes, *dynamic: Lanes) -> Lanes:
    def act(coordinates: list[Term]) -> Lanes:
        lanes = source
        for coordinate, size in zip(coordinates, shape_of(m.op.operands[0].type), strict=False):
            lanes = m.pick(coordinate, parts(lanes, len(lanes) // size))
        return lanes

    return _at_position(m, static, dynamic, act)


def _insert(m: Machine, static: Sequence[int], value: Lanes, dest: Lanes, *dynamic: Lanes) -> Lanes:
    def written(lanes: Lanes, coordinates: Sequence[Term], shape: Sequence[int]) -> Lanes:
        if not coordinates:
            return value
        first, rows = coordinates[0], parts(lanes, len(lanes) // shape[0])
        for n, row in enumerate(rows):
            if first.value in (None, n):
                rows[n] = m.select(first.eq(n), written(row, coordinates[1:], shape[1:]), row)
        return tuple(lane for row in rows for lane in row)

    return _at_position(m, static, dynamic, lambda at: written(dest, at, shape_of(m.op.type)))


def _part(op: Operation, whole: int) -> Type:
    """The type of what the position names in the operand numbered `whole`."""
    type, position = vector(op.operands[whole].type), op["position"]
    require(len(position) <= len(type.shape), f"has a position that is too long for {type}")
    for number, size in zip(position, type.shape, strict=False):
        fits = number == DYNAMIC or POISON <= number < size
        require(fits, f"has the position {number}, which is out of range for {type}")
    indices = (INDEX,) * position.count(DYNAMIC)
    require(op.operand_types[whole + 1 :] == indices, "needs an index for each dynamic position")
    return vector_or_scalar(sizes_of(type)[len(position) :], type.element)


def _extract_typing(op: Operation) -> None:
    part = _part(op, 0)
    one_lane = {element_of(part), VectorType((1,), element_of(part))}
    require(op.type == part or {op.type, part} == one_lane, f"gives {part}, not {op.type}")


def _insert_typing(op: Operation) -> None:
    part, (value, dest) = _part(op, 1), op.operand_types[:2]
    require_same(dest, op.type)
    fits = value in (part, vector_of(sizes_of(part), element_of(part)))
    require(fits, f"needs {part} at that position, not {value}")


def _is_poison(op: Operation) -> bool:
    return POISON in op["position"]


def _as_element_op(name: str, template: str, whole: int, position: tuple[int, ...]) -> Spelling:
    """Before version 18, `extractelement` and `insertelement` serve 0-D and dynamic positions."""

    def says_the_same(op: Operation) -> bool:
        return (
            op["position"] == position
            and len(shape_of(op.operands[whole].type)) == len(position)
            and not isinstance(op.operands[0].type if whole else op.type, VectorType)
        )

    return Spelling(name, template, 14, 17, says_the_same, borrowed=True)


@op(
    "vector.extract",
    Form(
        "$0$position $attrs : $R from $T0",
        _extract_typing,
        ANY_COUNT[1:],
        attributes=(POSITION,),
        infer=lambda op: [_part(op, 0)],
        older=(("$0$position $attrs : $T0", 17),),
    ),
    also=[
        _as_element_op("vector.extractelement", "$0[] : $T0", 0, ()),
        _as_element_op("vector.extractelement", "$0[$1 : $T1] : $T0", 0, (DYNAMIC,)),
    ],
    later={18: lambda op: has_zero_rank(op) or op.type != _part(op, 0), 20: _is_poison},
    dropped={24: lambda op: op.type != _part(op, 0)},
)
def extract(m: Machine, *operands: Lanes) -> Lanes:
    return _extract(m, m["position"], *operands)


@op(
    "vector.insert",
    Form(
        "$0, $1 $position $attrs : $T0 into $R",
        _insert_typing,
        ANY_COUNT[2:],
        attributes=(POSITION,),
    ),
    also=[
        _as_element_op("vector.insertelement", "$0, $1[] : $R", 1, ()),
        _as_element_op("vector.insertelement", "$0, $1[$2 : $T2] : $R", 1, (DYNAMIC,)),
    ],
    later={14: has_zero_rank, 18: lambda op: not shape_of(op.type), 20: _is_poison},
    dropped={21: lambda op: op.operands[0].type != _part(op, 1)},
)
def insert(m: Machine, *operands: Lanes) -> Lanes:
    return _insert(m, m["position"], *operands)


def _element(op: Operation, whole: int) -> Type:
    """The element type of the operand numbered `whole`, which the position follows."""
    type, positions = vector(op.operands[whole].type, AT_MOST_FLAT), op.operand_types[whole + 1 :]
    require(len(positions) == len(type.shape), "needs a position just when the vector is 1-D")
    require(all(map(is_integer, positions)), "needs a signless integer or an index as its position")
    return type.element


def _extractelement_typing(op: Operation) -> None:
    require_same(op.type, _element(op, 0))


def _insertelement_typing(op: Operation) -> None:
    require_same(op.operands[0].type, _element(op, 1))
    require_same(op.operands[1].type, op.type)


def _by_index(op: Operation) -> bool:
    return has_zero_rank(op) or op.operands[-1].type == INDEX


@op(
    "vector.extractelement",
    Form(
        "$0[$1 : $T1] $attrs : $T0",
        _extractelement_typing,
        range(1, 3),
        infer=lambda op: [_element(op, 0)],
    ),
    until=21,
    also=[
        Spelling("vector.extractelement", "$0[] $attrs : $T0", 14, 21, has_zero_rank),
        Spelling(
            "vector.extract", "$0[$*] $attrs : $R from $T0", 22, when=_by_index, borrowed=True
        ),
    ],
    later={14: _by_index},
)
def extractelement(m: Machine, source: Lanes, *position: Lanes) -> Lanes:
    return _extract(m, [DYNAMIC] * len(position), source, *position)


@op(
    "vector.insertelement",
    Form("$0, $1[$2 : $T2] $attrs : $R", _insertelement_typing, range(2, 4)),
    until=21,
    also=[
        Spelling("vector.insertelement", "$0, $1[] $attrs : $R", 14, 21, has_zero_rank),
        Spelling(
            "vector.insert", "$0, $1 [$*] $attrs : $T0 into $R", 22, when=_by_index, borrowed=True
        ),
    ],
    later={14: _by_index},
)
def insertelement(m: Machine, value: Lanes, dest: Lanes, *position: Lanes) -> Lanes:
    return _insert(m, [DYNAMIC] * len(position), value, dest, *position)
