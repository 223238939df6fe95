"""The `math` dialect."""

import math

import pytest
from dialects.test_arith import (
    INF,
    NAN,
    POISON,
    UNDEFINED,
    assert_follows,
    assert_gives,
    assert_ill_typed,
    assert_round_trips,
    function,
    values,
)
from support.helpers import SPELLINGS, decide

from verify.terms.kernels import FUNCTIONS

EXACT = {
    "absf": [(-0.0, 0.0), (-INF, INF)],
    "ceil": [(-0.5, -0.0), (1.25, 2.0)],
    "floor": [(-0.5, -1.0), (INF, INF)],
    "trunc": [(-1.75, -1.0), (NAN, NAN)],
    "round": [(2.5, 3.0), (-0.5, -1.0), (-0.25, -0.0)],
    "roundeven": [(2.5, 2.0), (3.5, 4.0), (-0.5, -0.0)],
    "sqrt": [(4.0, 2.0), (-0.0, -0.0), (-1.0, NAN)],
    "copysign": [(2.0, -0.0, -2.0), (-2.0, 1.0, 2.0)],
    "powf": [(-2.0, 3.0, -8.0), (-2.0, 0.5, NAN), (NAN, 0.0, 1.0)],
    "fma": [(2.0, 3.0, 1.0, 7.0)],
}
UNARY = sorted(set(FUNCTIONS) - {"pow", "fmod", "atan2"})
CLASSES = {"isnan": "000001", "isinf": "000010", "isfinite": "111100", "isnormal": "001100"}


def call(name, count, type, flags=""):
    return (
        f"math.{name} {', '.join(('%a', '%b', '%c')[:count])} {flags} : {type}",
        f"{type} " * count,
    )


@pytest.mark.parametrize("type", ["f16", "bf16", "f32", "f64"])
def test_exact_ops(type):
    for name, table in EXACT.items():
        assert_gives(*call(name, len(table[0]) - 1, type), type, table)
    table = [(0.0, 1.0, 2.0, 1.0), (3.0, 1.0, 2.0, 2.0), (1.5, 1.0, 2.0, 1.5), (NAN, 1.0, 2.0, NAN)]
    assert_gives(f"math.clampf %a to [%b, %c] : {type}", f"{type} " * 3, type, table)


def test_fma_rounds_once():
    near = 1 + 2**-23
    assert_gives(*call("fma", 3, "f32"), "f32", [(near, near, -(1 + 2**-22), 2.0**-46)])


@pytest.mark.parametrize("name", UNARY)
def test_functions(name):
    x = 1.5 if name == "acosh" else 0.75
    expected = x**-0.5 if name == "rsqrt" else getattr(math, name)(x)
    assert values(*call(name, 1, "f64"), "f64", [(x,)]) == [pytest.approx(expected)]


def test_sincos_is_sine_then_cosine():
    for results, name in (("%r, %o", "sin"), ("%o, %r", "cos")):
        source = function(f"{results} = math.sincos %a : f32", "f32", "f32")
        assert decide(source, function(*call(name, 1, "f32"), "f32")).verdict == "proved"


@pytest.mark.parametrize("name", ["sqrt", "log", "rsqrt", "log1p", "asin", "acosh", "atanh"])
def test_a_function_is_defined_outside_its_domain(name):
    assert POISON not in values(*call(name, 1, "f32"), "f32", [(-2.0,)], assumed=["math-domain"])


def test_a_power_is_defined_everywhere():
    assert_gives(*call("powf", 2, "f32"), "f32", EXACT["powf"], assumed=["math-domain"])
    table = [(-2.0, 3, -8.0), (2.0, -2, 0.25), (-1.0, 2**24 + 1, -1.0), (-1.0, 2**24 + 2, 1.0)]
    assert_gives("math.fpowi %a, %b : f32, i32", "f32 i32", "f32", table)


def test_a_constant_exponent_of_one_half_is_not_a_square_root():
    line = "%h = arith.constant 0.5 : f32\n%r = math.powf %a, %h : f32"
    assert_gives(line, "f32", "f32", [(-INF, INF), (-0.0, 0.0), (4.0, 2.0)])


@pytest.mark.parametrize(("type", "least"), [("f16", -14), ("bf16", -126), ("f64", -1022)])
def test_classes(type, least):
    rows = [(0.0,), (2.0 ** (least - 1),), (2.0**least,), (-1.0,), (-INF,), (NAN,)]
    for name, bits in CLASSES.items():
        assert values(*call(name, 1, type), "i1", rows) == [-int(bit) for bit in bits], name


def power(width, base, exponent):
    if exponent < 0 and abs(base) != 1:
        return 0 if base else UNDEFINED
    return pow(base, abs(exponent), 2**width)


COUNTS = {
    "absi": lambda w, a: abs(a),
    "ctlz": lambda w, a: w - (a % 2**w).bit_length(),
    "cttz": lambda w, a: (a & -a).bit_length() - 1 if a else w,
    "ctpop": lambda w, a: (a % 2**w).bit_count(),
}


@pytest.mark.parametrize("width", [1, 4, 32, 128])
def test_integer_ops(width):
    type = f"i{width}"
    for name, rule in COUNTS.items():
        assert_follows(f"math.{name} %a : {type}", type, width, rule, count=1)
    assert_follows(f"math.ipowi %a, %b : {type}", type, width, power)


@pytest.mark.parametrize(
    ("line", "inputs"),
    [
        ("math.sqrt %a : i32", "i32"),
        ("math.ctlz %a : f32", "f32"),
        ("math.isnan %a : i32", "i32"),
        ("math.fpowi %a, %a : f32, f32", "f32"),
        ("math.fpowi %a, %b : vector<2xf32>, i32", "vector<2xf32> i32"),
        ("math.sincos %a : f32", "f32"),
    ],
)
def test_ill_typed(line, inputs):
    assert_ill_typed(line, inputs)


@pytest.mark.parametrize("version", SPELLINGS)
def test_round_trip(version):
    counts = {name: len(table[0]) - 1 for name, table in EXACT.items()}
    counts |= dict.fromkeys(UNARY, 1) | {"atan2": 2}
    examples = [
        *(call(name, 1, "vector<2xf16>") for name in CLASSES),
        *(call(name, 1, "vector<2xi32>") for name in COUNTS),
        call("ipowi", 2, "i64"),
        ("math.fma %a, %a, %a upward fastmath<nnan> : f32", "f32"),
        ("math.isnan %a {fastmath = #arith.fastmath<ninf>} : f32", "f32"),
    ]
    for flags in ("", "fastmath<afn>"):
        examples += [call(name, count, "f32", flags) for name, count in counts.items()]
        examples += [
            (f"math.fpowi %a, %b {flags} : f32, i8", "f32 i8"),
            (f"math.clampf %a to [%b, %c] {flags} : f32", "f32 f32 f32"),
            (f"%s, %r = math.sincos %a {flags} : f32", "f32"),
        ]
    assert_round_trips("math", examples, version)
