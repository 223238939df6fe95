"""Products that are accumulated: `fma`, `outerproduct` and `contract`."""

from dataclasses import replace
from functools import partial
from itertools import product
from math import prod

import numpy as np

from verify.dialects.changing import ChangingDialect
from verify.dialects.forms import is_float, is_integer, require_same, same_type
from verify.dialects.vector.forms import (
    FLAT,
    RANKED,
    Size,
    has_zero_rank,
    require_result,
    sizes_of,
    vector,
    vector_of,
    vector_or_scalar,
)
from verify.dialects.vector.kinds import ARITHMETIC, Kind, combined, require_fitting_kind
from verify.dialects.vector.masked import blended, combined_in_groups
from verify.dialects.vector.trait import TRAIT
from verify.ir.attributes import storage_width
from verify.ir.errors import Unsupported, require
from verify.ir.program import Operation
from verify.ir.text.syntax import Form, Spelling
from verify.ir.traits import PURE
from verify.ir.types import FloatType, IndexType, IntType, Type, VectorType, element_of, shape_of
from verify.semantics.lanes import Lane, Lanes, gather, grid, parts
from verify.semantics.licences import ORDER
from verify.semantics.machine import Machine
from verify.semantics.scalars import apply, combine
from verify.terms.floats import Float
from verify.terms.term import Term, all_of

dialect = ChangingDialect(traits=PURE)
op = dialect.op

MAX_PRODUCTS = 65_536

_TERNARY = same_type(3, is_float)


def _fma_typing(op: Operation) -> None:
    vector(op.type)
    _TERNARY.typing(op)


@dialect.elementwise("vector.fma", replace(_TERNARY, typing=_fma_typing), later={16: has_zero_rank})
def fma(m: Machine, a: Float, b: Float, addend: Float) -> Float:
    return a.fma(b, addend)


def _outer_type(op: Operation) -> list[Type]:
    left, right = vector(op.operands[0].type, FLAT), op.operands[1].type
    columns = sizes_of(vector(right, FLAT)) if isinstance(right, VectorType) else ()
    require_same(vector_or_scalar(columns, left.element), right)
    return [vector_of(sizes_of(left) + columns, left.element)]


def _outerproduct_typing(op: Operation) -> None:
    require_result(op, *_outer_type(op))
    require_same(op.type, *op.operand_types[2:])
    require_fitting_kind(op)


@op(
    "vector.outerproduct",
    Form(
        "$* $attrs : $T0, $T1",
        _outerproduct_typing,
        range(2, 4),
        attributes=(Kind("kind", "add"),),
        infer=_outer_type,
    ),
)
def outerproduct(m: Machine, left: Lanes, right: Lanes, accumulator: Lanes = ()) -> Lanes:
    type, count = element_of(m.op.type), len(left) * len(right)
    left, right = m.spread(left, count), m.spread(right, count)

    def lane(a: Lane, b: Lane, start: Lanes) -> Lane:
        if start and is_float(type) and m["kind"] == "add":  # MLIR guarantees that this is fused.
            return combine(m, fma, type, a, b, *start)
        return combined(m, (*start, combine(m, ARITHMETIC["mul"], type, a, b)))

    pairs = enumerate(product(left, right))
    lanes = tuple(lane(a, b, accumulator[n : n + 1]) for n, (a, b) in pairs)
    return blended(m, m.masking.lanes, lanes, accumulator) if m.masking and accumulator else lanes


def loop_sizes(op: Operation) -> dict[int, Size]:
    """How many steps each loop takes."""
    extents: dict[int, Size] = {}
    for axes, type in zip(op["maps"], op.operand_types, strict=True):
        require(len(axes) == len(shape_of(type)), f"has a map that does not fit the rank of {type}")
        for loop, size in zip(axes, sizes_of(type), strict=True):
            require(extents.setdefault(loop, size) == size, f"has two sizes for the loop d{loop}")
    return extents


def _contract_typing(op: Operation) -> None:
    left, right = (vector(type, RANKED) for type in op.operand_types[:2])
    require_same(left.element, right.element)
    signed = isinstance(left.element, IntType) and left.element.signedness
    require(not signed, f"does not take the type {left}")
    require_same(op.type, op.operands[2].type)
    require(len(op["maps"]) == 3, "needs a map for each operand")
    require(len(loop_sizes(op)) == len(op["iterators"]), "needs an iterator for each loop")
    in_left, in_right, in_result = map(set, op["maps"])
    require(in_result <= in_left | in_right, "has a loop that only its result uses")
    contracted = {loop for loop in in_left & in_right if op["iterators"][loop] == "reduction"}
    require(contracted, "needs a reduction loop that both operands use")
    element, is_scalar = element_of(element_of(op.type)), contracted == in_left | in_right
    require_result(op, element if is_scalar else vector_of(sizes_of(op.type), element))
    require(isinstance(element, IntType | IndexType | FloatType), f"cannot give {op.type}")
    require_fitting_kind(op)


def _promoted(m: Machine, lanes: Lanes) -> Lanes:
    """An operand's lanes, extended to the result's element type. Integers count as signed."""
    source, result = element_of(m.op.operands[0].type), element_of(m.op.type)
    if source == result:
        return tuple(map(m.use, lanes))
    alike = any(kind(source) and kind(result) for kind in (is_float, is_integer))
    if not alike or storage_width(source) >= storage_width(result):
        raise Unsupported(f"vector.contract of {source} into {result}")

    def extend(m: Machine, x: Float | Term) -> Float | Term:
        return x.convert(m.format(result)) if isinstance(x, Float) else x.sext(m.width(result))

    return tuple(apply(m, extend, [lane], [source], [result])[0] for lane in lanes)


def _fusable_product(m: Machine, a: Float, b: Float) -> Float:
    """MLIR leaves open whether it is rounded before it is added."""
    m.licences.grant((a * b).value, ORDER)
    return a * b


def _fusing_matters(factors: Lanes, format: FloatType) -> Term:
    """It does not where every product is exact."""
    limit = 2.0 ** ((format.fraction + 1) // 2)
    values = (Float(lane.bits, format) for lane in factors)
    return ~all_of(abs(x).le(limit) & x.round("RTZ").eq(x) for x in values)


_CONTRACT = "$maps$iterators$fastmath$kind $0, $1, $2 $attrs : $T0, $T1 into $R"
_WITH_THIRD_TYPE = _CONTRACT.replace("$T1", "$T1, $T2")  # MLIR reads it, and never prints it.


@op(
    "vector.contract",
    Form(_CONTRACT, _contract_typing, 3, attributes=TRAIT),
    also=[Spelling("vector.contract", _WITH_THIRD_TYPE, when=lambda op: False)],
)
def contract(m: Machine, left: Lanes, right: Lanes, accumulator: Lanes) -> Lanes:
    type, kept = element_of(m.op.type), m["maps"][2]
    extents = {loop: size.lanes for loop, size in loop_sizes(m.op).items()}
    for loop, iterator in enumerate(m["iterators"]):
        if extents[loop] > 1 and (iterator == "parallel") != (loop in kept):
            raise Unsupported("vector.contract whose result is not indexed by its parallel loops")
    loops = [*kept, *sorted(extents.keys() - kept)]
    if prod(extents.values()) > MAX_PRODUCTS:
        raise Unsupported(f"vector.contract of over {MAX_PRODUCTS:,} products")
    steps = dict(zip(loops, np.indices([extents[loop] for loop in loops]), strict=True))

    def factors(lanes: Lanes, axes: tuple[int, ...]) -> Lanes:
        numbers = grid([extents[loop] for loop in axes])[tuple(steps[loop] for loop in axes)]
        return gather(m.spread(lanes, numbers.size), numbers)

    left, right, rule = _promoted(m, left), _promoted(m, right), ARITHMETIC["mul"]
    if is_float(type) and m["kind"] == "add":
        rule = _fusable_product
        m.licences.doubt(partial(_fusing_matters, left + right, m.format(type)))
    pairs = zip(factors(left, m["maps"][0]), factors(right, m["maps"][1]), strict=True)
    products = tuple(combine(m, rule, type, a, b) for a, b in pairs)
    groups = parts(products, len(products) // len(accumulator))
    if m.masking:
        mask = factors(m.masking.lanes, tuple(sorted(loops)))
        return combined_in_groups(m, accumulator, groups, mask)
    pairs_by_lane = zip(accumulator, groups, strict=True)
    return tuple(combined(m, (start, *group)) for start, group in pairs_by_lane)
