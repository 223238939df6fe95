"""The `arith`, `index` and `math` dialects."""

from collections.abc import Callable
from functools import partial

from strategies.draft import Draft
from strategies.listing import Operand, listed
from strategies.literals import DIVISORS, SHIFTS
from strategies.ops.description import (
    FLOAT_PREDICATES,
    INTEGER_PREDICATES,
    Build,
    Family,
    cast,
    constant,
    fastmath,
    has_the_same_bits,
    lanes,
    same_type,
    scalars,
    test,
    with_right,
)
from strategies.types import (
    BOOL,
    INDEX,
    Type,
    is_float,
    is_integer,
    is_signless,
    is_sized,
    width,
)

integers, floats = Family("integer", "arith."), Family("float", "arith.")
casts, index, math = Family("cast", "arith."), Family("index", "index."), Family("math", "math.")
FAMILIES = (integers, floats, casts, index, math)

INTEGER, SIGNLESS, FLOAT = lanes(is_integer), lanes(is_signless), lanes(is_float)
_MODES = ("to_nearest_even", "downward", "upward", "toward_zero", "to_nearest_away")
_HALVES = ("f16", "bf16")


def overflow(b: Draft, since: int = 18) -> str:
    return b.flag("overflow", [f"overflow<{f}>" for f in ("nsw", "nuw", "nsw, nuw")], since=since)


def exact(b: Draft) -> str:
    return b.flag("exact", ["exact"], since=22)


integers.op("constant", lanes(), starts=True)(constant)
integers.op("addi subi muli", INTEGER)(same_type(2, overflow))
integers.op("andi ori maxsi maxui minsi minui", INTEGER)(same_type(2))
integers.op("divsi divui", INTEGER)(with_right(DIVISORS, exact))
integers.op("remsi remui ceildivsi ceildivui floordivsi", INTEGER)(with_right(DIVISORS))
integers.op("shli", INTEGER)(with_right(SHIFTS, overflow))


@integers.op("shrsi shrui", INTEGER)
def shift_right(b: Draft, x: Operand) -> Operand:
    """Often it leaves just the bits of a narrower type, as when a high part is taken."""
    bits = width(x.type.element)
    if b.scope.constants and bits > 8 and b.pick("high part", (False, True), rare=4, swept=False):
        part = b.element(lambda element: is_signless(element) and width(element) < bits, x.type)
        amount = b.constant(x.type, (str(bits - width(part.element)),))
        shifted = b.emit(f"{x}, {amount}{exact(b)} : {x.type}", x.type)
        b.note(("fits in", shifted), part)
        return shifted
    return with_right(SHIFTS, exact)(b, x)


@integers.op("xori", INTEGER)
def xori(b: Draft, x: Operand) -> Operand:
    """It is also how `arith` spells "not"."""
    if b.scope.constants and b.pick("inverts", (False, True), rare=4, swept=False):
        return b.emit(f"{x}, {b.constant(x.type, ('-1',))} : {x.type}", x.type)
    return same_type(2)(b, x)


@integers.op("addui_extended", SIGNLESS)
@integers.op("subui_extended", SIGNLESS, since=24)
def addui_extended(b: Draft, x: Operand) -> Operand:
    types = x.type, x.type.of("i1")
    return b.emit_several(f"{listed(b.operands(x, 2))} : {listed(types)}", *types)


@integers.op("mulsi_extended mului_extended", SIGNLESS)
def mul_extended(b: Draft, x: Operand) -> Operand:
    return b.emit_several(f"{listed(b.operands(x, 2))} : {x.type}", x.type, x.type)


def _comparison(b: Draft, x: Operand) -> tuple[str, str]:
    """A predicate and operands. Tests for equality, and against zero, have the most rewrites."""
    predicate = b.pick("predicate", (*INTEGER_PREDICATES, "eq", "ne"))
    if b.scope.constants > 1 and b.pick("with zero", (False, True), rare=5, swept=False):
        return predicate, f"{x}, {b.constant(x.type, ('0',))}"
    return predicate, listed(b.operands(x, 2))


@integers.op("cmpi", INTEGER)
def cmpi(b: Draft, x: Operand) -> Operand:
    predicate, operands = _comparison(b, x)
    return b.emit(f"{predicate}, {operands} : {x.type}", x.type.of("i1"))


def _select(b: Draft, condition: Operand, arms: list[Operand]) -> Operand:
    type = arms[0].type
    b.note(("selects", condition.type), condition)
    types = [type] if condition.type == BOOL and not b.spirv else [condition.type, type]
    return b.emit(f"{condition}, {listed(arms)} : {listed(types)}", type)


@integers.op("select", lanes())
def select_arm(b: Draft, x: Operand) -> Operand:
    type = b.pick("condition", (x.type.of("i1"), BOOL), rare=3)
    condition = b.recalled(("selects", type)) or b.operand(type)
    return _select(b, condition, b.operands(x, 2))


@integers.op("select", lanes(lambda element: element == "i1"), "condition", swept=False)
def select_by(b: Draft, x: Operand) -> Operand:
    if b.scope.constants and b.chance("as a number", 3):
        type = b.element(lambda element: element != "i1", x.type)
        names = b.pick("numbers", (("1", "0"), ("0", "1"), ("-1", "0")), rare=2)
        return _select(b, x, [b.constant(type, (name,)) for name in names])
    type = b.element(lambda element: True, x.type)
    return _select(b, x, [b.operand(type), b.operand(type)])


def _rounded(count: int) -> Build:
    def build(b: Draft, x: Operand) -> Operand:
        mode = b.flag("rounding", _MODES, since=24) if x.type.element != "f64" else ""
        return b.emit(f"{listed(b.operands(x, count))}{mode}{fastmath(b)} : {x.type}", x.type)

    return build


floats.op("negf", FLOAT)(same_type(1, fastmath))
floats.op("addf subf mulf divf", FLOAT)(_rounded(2))
floats.op("remf maximumf minimumf maxnumf minnumf", FLOAT)(same_type(2, fastmath))
floats.op("maximumnumf minimumnumf", FLOAT, since=24)(same_type(2, fastmath))
floats.op("flush_denormals", FLOAT, since=24)(same_type(1))


@floats.op("cmpf", FLOAT)
def cmpf(b: Draft, x: Operand) -> Operand:
    predicate, operands = b.pick("predicate", FLOAT_PREDICATES), listed(b.operands(x, 2))
    return b.emit(f"{predicate}, {operands}{fastmath(b, 18)} : {x.type}", x.type.of("i1"))


def _wider(kind: Callable[[str], bool]) -> Callable[[str, str], bool]:
    return lambda source, result: kind(result) and width(result) > width(source)


def _narrower(kind: Callable[[str], bool]) -> Callable[[str, str], bool]:
    return lambda source, result: kind(result) and width(result) < width(source)


def _to_or_from_index(source: str, result: str) -> bool:
    return is_signless(result) if source == "index" else result == "index"


def _rounding(b: Draft) -> str:
    return b.flag("rounding", _MODES, since=19) or fastmath(b, 19)


def _nneg(b: Draft) -> str:
    return b.flag("nneg", ["nneg"], since=24)


casts.op("extsi", SIGNLESS)(cast(_wider(is_signless)))
casts.op("extui", SIGNLESS)(cast(_wider(is_signless), _nneg))


@casts.op("trunci", SIGNLESS)
def trunci(b: Draft, x: Operand) -> Operand:
    narrower = partial(_narrower(is_signless), x.type.element)
    type = b.recalled(("fits in", x)) or b.element(narrower, x.type)
    return b.emit(f"{x}{overflow(b, 21)} : {x.type} to {type}", type)


casts.op("extf", FLOAT)(cast(_wider(is_float), lambda b: fastmath(b, 19)))
casts.op("truncf", FLOAT)(cast(_narrower(is_float), _rounding))
casts.op("convertf", lanes(_HALVES.__contains__), since=24)(
    cast(lambda source, result: result in _HALVES and result != source, _rounding)
)
casts.op("index_cast", INTEGER)(cast(_to_or_from_index))
casts.op("index_castui", INTEGER)(cast(_to_or_from_index, _nneg))
casts.op("sitofp", SIGNLESS)(cast(lambda source, result: is_float(result)))
casts.op("uitofp", SIGNLESS)(cast(lambda source, result: is_float(result), _nneg))
casts.op("fptosi fptoui", FLOAT)(cast(lambda source, result: is_signless(result)))


@casts.op("bitcast", lanes(is_sized))
def bitcast(b: Draft, x: Operand) -> Operand:
    """Seldom to its own type, as that is folded before any pattern sees it."""
    if b.chance("own type", 8):
        return b.emit(f"{x} : {x.type} to {x.type}", x.type)
    return cast(has_the_same_bits)(b, x)


def _is_index(type: Type) -> bool:
    return type == INDEX


index.op("constant", _is_index, starts=True)(constant)
index.op("bool.constant", lambda type: type == BOOL, starts=True)(constant)
index.op("sizeof", _is_index, starts=True)(lambda b, x: b.emit("", INDEX))
index.op("casts castu", scalars(is_integer))(cast(_to_or_from_index))
index.op("add sub mul maxs maxu mins minu and or xor", _is_index)(
    lambda b, x: b.emit(listed(b.operands(x, 2)), INDEX)
)


def _index_with_right(names: str, constants: tuple[str, ...]) -> None:
    @index.op(names, _is_index)
    def build(b: Draft, x: Operand) -> Operand:
        return b.emit(f"{x}, {b.operand(INDEX, constants)}", INDEX)


_index_with_right("divs divu ceildivs ceildivu floordivs rems remu", DIVISORS)
_index_with_right("shl shrs shru", SHIFTS)


@index.op("cmp", _is_index)
def index_cmp(b: Draft, x: Operand) -> Operand:
    predicate, operands = _comparison(b, x)
    return b.emit(f"{predicate}({operands})", BOOL)


def _fastmath_attribute(b: Draft) -> str:
    flags = fastmath(b).strip()
    return flags and f" {{fastmath = #arith.{flags}}}"


math.op(
    "absf ceil floor round roundeven trunc sqrt rsqrt cbrt exp exp2 expm1 log log2 log10 log1p "
    "sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh erf erfc",
    FLOAT,
)(same_type(1, fastmath))
math.op("copysign powf atan2", FLOAT)(same_type(2, fastmath))
math.op("fma", FLOAT)(_rounded(3))
math.op("isnan isinf isfinite isnormal", FLOAT)(test(1, _fastmath_attribute))
math.op("absi ctlz cttz ctpop", INTEGER)(same_type(1))
math.op("ipowi", SIGNLESS)(same_type(2))


@math.op("clampf", FLOAT)
def clampf(b: Draft, x: Operand) -> Operand:
    bounds = b.operand(x.type, ("0", "-1", "-inf")), b.operand(x.type, ("1", "0", "255", "inf"))
    return b.emit(f"{x} to [{listed(bounds)}]{fastmath(b)} : {x.type}", x.type)


@math.op("fpowi", FLOAT)
def fpowi(b: Draft, x: Operand) -> Operand:
    power = b.operand(b.element(is_signless, x.type), ("0", "1", "2", "3", "-1", "-2", "4", "7"))
    return b.emit(f"{x}, {power}{fastmath(b)} : {x.type}, {power.type}", x.type)


@math.op("sincos", FLOAT)
def sincos(b: Draft, x: Operand) -> Operand:
    return b.emit_several(f"{x}{fastmath(b)} : {x.type}", x.type, x.type)
