"""The values, typing rules and spellings of `arith`, with helpers for like dialects."""

import re
import subprocess
from contextlib import suppress
from fractions import Fraction
from itertools import product
from math import ceil, floor, trunc

import numpy as np
import pytest
from support.helpers import SPELLINGS, decide, first_function, mlir_opt

from verify.dialects.table import standard_table
from verify.ir.errors import TypingError, Unspellable
from verify.ir.text.printer import print_module
from verify.ir.text.reader import read
from verify.ir.types import FloatType, lane_types
from verify.semantics.interpreter import interpret
from verify.semantics.lanes import Lane
from verify.semantics.machine import Machine, Setup
from verify.terms.kernels import column, decode, encode
from verify.terms.numpy_backend import evaluate
from verify.terms.term import any_of, variable

POISON, UNDEFINED = "poison", "undefined behaviour"
NAN, INF = float("nan"), float("inf")


def function(line, inputs, result="", name="f"):
    """`line` has the arguments `%a`, `%b`, `%c`. It may name its results; `%r` is returned."""
    arguments = ", ".join(f"%{n}: {type}" for n, type in zip("abc", inputs.split(), strict=False))
    line = line if line.startswith("%") else f"%r = {line}"
    ending = f"return %r : {result}" if result else "return"
    return f"func.func @{name}({arguments}) -> ({result}) {{\n{line}\n{ending}\n}}"


def values(line, inputs, result, rows, width=64, assumed=()):
    """What the op gives on each row: a float, signed bits, `POISON` or `UNDEFINED`."""
    placed = first_function(function(line, inputs, result))
    m = Machine(Setup(width, frozenset(assumed)), rival=Machine())
    types = [argument.type for argument in placed.function.arguments]
    columns = {
        variable(f"x{n}", m.width(type)): (
            encode(np.array(given), type)
            if isinstance(type, FloatType)
            else column([number % 2 ** m.width(type) for number in given], m.width(type))
        )
        for n, (type, given) in enumerate(zip(types, zip(*rows, strict=True), strict=True))
    }
    [[lane]] = interpret(placed, [(Lane(x),) for x in columns], m, standard_table()).results
    broken = any_of(event.condition for event in m.record.undefined_behaviour)
    bits, poison, undefined = evaluate([lane.bits, lane.poison, broken], columns)
    [type] = lane_types(placed.function.result_types[0])
    if isinstance(type, FloatType):
        numbers = decode(bits, type).tolist()
    else:
        numbers = [signed(number, lane.bits.width) for number in bits.tolist()]
    outcomes = zip(numbers, poison, undefined, strict=True)
    return [UNDEFINED if ub else POISON if bad else number for number, bad, ub in outcomes]


def signed(number, width):
    return (number + 2 ** (width - 1)) % 2**width - 2 ** (width - 1)


def assert_gives(line, inputs, result, table, **options):
    """Each row of the table is the operands, then the result. Zeros differ and NaNs agree."""
    found = values(line, inputs, result, [row[:-1] for row in table], **options)
    assert list(map(repr, found)) == [repr(row[-1]) for row in table], line


def integers(width):
    top = 2 ** (width - 1)
    edges = (-top, -top + 1, -7, -2, -1, 0, 1, 2, 3, 7, width - 1, width, top - 1, 1 << width // 2)
    return range(-top, top) if width <= 4 else edges


def assert_follows(line, type, width, rule, result=None, count=2):
    """`rule` takes the width and signed operands. Its result is wrapped."""
    table = []
    for row in product(integers(width), repeat=count):
        exact = rule(width, *row)
        table.append(
            (*row, exact if isinstance(exact, str) else signed(exact, 1 if result else width))
        )
    assert_gives(line, " ".join([type] * count), result or type, table, width=width)


def unsigned(rule):
    return lambda w, a, b: rule(w, a % 2**w, b % 2**w)


def dividing(rule):
    return lambda w, a, b: UNDEFINED if b == 0 or (a, b) == (-(2 ** (w - 1)), -1) else rule(a, b)


def shifting(rule):
    return lambda w, a, b: POISON if b % 2**w >= w else rule(w, a, b % 2**w)


def fits_signed(rule):
    return lambda w, a, b: rule(a, b) if signed(rule(a, b), w) == rule(a, b) else POISON


def fits_unsigned(rule):
    return unsigned(lambda w, a, b: rule(a, b) if 0 <= rule(a, b) < 2**w else POISON)


_EXACT = dividing(lambda a, b: POISON if a % b else a // b)
_WRAPPING = {"addi": int.__add__, "subi": int.__sub__, "muli": int.__mul__}
RULES = {
    **{name: lambda w, a, b, rule=rule: rule(a, b) for name, rule in _WRAPPING.items()},
    **{f"{name} overflow<nsw>": fits_signed(rule) for name, rule in _WRAPPING.items()},
    **{f"{name} overflow<nuw>": fits_unsigned(rule) for name, rule in _WRAPPING.items()},
    "divsi": dividing(lambda a, b: trunc(Fraction(a, b))),
    "divui": unsigned(dividing(lambda a, b: a // b)),
    "divsi exact": _EXACT,
    "divui exact": unsigned(_EXACT),
    "remsi": dividing(lambda a, b: a - b * trunc(Fraction(a, b))),
    "remui": unsigned(dividing(lambda a, b: a % b)),
    "ceildivsi": dividing(lambda a, b: ceil(Fraction(a, b))),
    "ceildivui": unsigned(dividing(lambda a, b: ceil(Fraction(a, b)))),
    "floordivsi": dividing(lambda a, b: floor(Fraction(a, b))),
    "maxsi": lambda w, a, b: max(a, b),
    "minsi": lambda w, a, b: min(a, b),
    "maxui": unsigned(lambda w, a, b: max(a, b)),
    "minui": unsigned(lambda w, a, b: min(a, b)),
    "andi": lambda w, a, b: a & b,
    "ori": lambda w, a, b: a | b,
    "xori": lambda w, a, b: a ^ b,
    "shli": shifting(lambda w, a, b: a << b),
    "shli overflow<nsw>": shifting(fits_signed(int.__lshift__)),
    "shli overflow<nuw>": shifting(fits_unsigned(int.__lshift__)),
    "shrsi": shifting(lambda w, a, b: a >> b),
    "shrui": shifting(lambda w, a, b: a % 2**w >> b),
    "shrsi exact": shifting(lambda w, a, b: POISON if a % 2**b else a >> b),
    "shrui exact": shifting(lambda w, a, b: POISON if a % 2**b else a % 2**w >> b),
}
_ORDER = {"lt": int.__lt__, "le": int.__le__, "gt": int.__gt__, "ge": int.__ge__}
PREDICATES = {
    "eq": lambda w, a, b: a == b,
    "ne": lambda w, a, b: a != b,
    **{f"s{name}": lambda w, a, b, rule=rule: rule(a, b) for name, rule in _ORDER.items()},
    **{f"u{n}": unsigned(lambda w, a, b, rule=rule: rule(a, b)) for n, rule in _ORDER.items()},
}


@pytest.mark.parametrize("width", [1, 4, 32, 64, 128])
def test_integer_ops(width):
    type = f"i{width}"
    for spelled, rule in RULES.items():
        name, _, flags = spelled.partition(" ")
        assert_follows(f"arith.{name} %a, %b {flags} : {type}", type, width, rule)
    for name, rule in PREDICATES.items():
        assert_follows(f"arith.cmpi {name}, %a, %b : {type}", type, width, rule, "i1")

    def high(w, a, b):
        return a * b >> w

    assert_follows(f"%l, %r = arith.mulsi_extended %a, %b : {type}", type, width, high)
    assert_follows(f"%l, %r = arith.mului_extended %a, %b : {type}", type, width, unsigned(high))
    line = f"%l, %r = arith.addui_extended %a, %b : {type}, i1"
    assert_follows(line, type, width, unsigned(lambda w, a, b: a + b >> w), "i1")
    line = f"%l, %r = arith.subui_extended %a, %b : {type}, i1"
    assert_follows(line, type, width, unsigned(lambda w, a, b: int(a < b)), "i1")


TIE = 1 + 2**-11  # Halfway between two values of f16.
STEP = 1 + 2**-10
CASTS = [
    ("extsi", "i1", "i128", [(1, -1), (0, 0)]),
    ("extui", "i8", "i32", [(-1, 255)]),
    ("trunci", "i32", "i8", [(257, 1)]),
    ("trunci overflow<nsw>", "i32", "i8", [(-128, -128), (128, POISON)]),
    ("trunci overflow<nuw>", "i32", "i8", [(255, -1), (-1, POISON)]),
    ("index_cast", "i8", "index", [(-1, -1)]),
    ("index_castui", "index", "i128", [(-1, 2**64 - 1)]),
    ("extui nneg", "i8", "i32", [(127, 127), (-1, POISON)]),
    ("index_castui nneg", "index", "i8", [(255, -1), (-1, POISON)]),
    ("uitofp nneg", "i8", "f32", [(3, 3.0), (-128, POISON)]),
    ("convertf", "bf16", "f16", [(2.0**16, INF), (-1.5, -1.5), (NAN, NAN)]),
    ("convertf upward", "f16", "bf16", [(STEP, 1 + 2**-7), (-STEP, -1.0)]),
    ("sitofp", "i1", "f32", [(1, -1.0), (0, 0.0)]),
    ("sitofp", "i128", "f16", [(-(2**127), -INF), (2049, 2048.0)]),
    ("uitofp", "i64", "f32", [(-1, 2.0**64)]),
    ("fptosi", "f32", "i8", [(-128.9, -128), (-129.0, POISON), (128.0, POISON), (NAN, POISON)]),
    ("fptosi", "f32", "i1", [(-1.5, -1), (0.5, 0), (1.0, POISON)]),
    ("fptoui", "f16", "i64", [(-0.9, 0), (-1.0, POISON), (65504.0, 65504), (INF, POISON)]),
    ("extf", "bf16", "f64", [(-0.0, -0.0), (NAN, NAN)]),
    ("truncf", "f32", "f16", [(TIE, 1.0), (65520.0, INF)]),
    ("truncf upward", "f32", "f16", [(TIE, STEP), (-TIE, -1.0), (-1e-9, -0.0), (1e-9, 2.0**-24)]),
    ("truncf downward", "f32", "f16", [(TIE, 1.0), (-TIE, -STEP), (1e9, 65504.0), (-1e9, -INF)]),
    ("truncf toward_zero", "f32", "f16", [(-1e9, -65504.0), (INF, INF), (-0.0, -0.0), (NAN, NAN)]),
    ("truncf to_nearest_away", "f64", "f16", [(-TIE, -STEP), (TIE - 1e-9, 1.0), (2.0, 2.0)]),
    ("bitcast", "f32", "i32", [(-0.0, -(2**31))]),
]


def cast(spelled, source, result):
    name, _, flags = spelled.partition(" ")
    return f"arith.{name} %a {flags} : {source} to {result}"


@pytest.mark.parametrize(("spelled", "source", "result", "table"), CASTS)
def test_casts(spelled, source, result, table):
    assert_gives(cast(spelled, source, result), source, result, table)


FLOATS = {
    "addf": [(-0.0, -0.0, -0.0), (INF, -INF, NAN)],
    "subf": [(0.0, 0.0, 0.0), (-0.0, 0.0, -0.0)],
    "mulf": [(INF, 0.0, NAN), (-2.0, 0.0, -0.0)],
    "divf": [(1.0, -0.0, -INF), (3.0, 2.0, 1.5)],
    "remf": [(-5.0, 3.0, -2.0), (5.0, INF, 5.0), (1.0, 0.0, NAN)],
    "maximumf": [(-0.0, 0.0, 0.0), (NAN, 1.0, NAN), (1.0, 2.0, 2.0)],
    "minimumf": [(0.0, -0.0, -0.0), (1.0, NAN, NAN), (1.0, 2.0, 1.0)],
    "maxnumf": [(NAN, 1.0, 1.0), (NAN, NAN, NAN), (1.0, 2.0, 2.0)],
    "minnumf": [(1.0, NAN, 1.0), (2.0, -1.0, -1.0)],
    "maximumnumf": [(NAN, 1.0, 1.0), (NAN, NAN, NAN), (-0.0, 0.0, 0.0), (1.0, 2.0, 2.0)],
    "minimumnumf": [(1.0, NAN, 1.0), (0.0, -0.0, -0.0), (2.0, -1.0, -1.0)],
    "addf fastmath<nnan>": [(INF, -INF, POISON), (INF, 1.0, INF)],
    "divf fastmath<ninf>": [(1.0, INF, POISON), (1.0, 0.0, POISON), (0.0, 0.0, NAN)],
}


@pytest.mark.parametrize("type", ["f16", "bf16", "f32", "f64"])
def test_float_ops(type):
    for spelled, table in FLOATS.items():
        name, _, flags = spelled.partition(" ")
        assert_gives(f"arith.{name} %a, %b {flags} : {type}", f"{type} {type}", type, table)


def test_denormals_are_flushed_to_a_zero_of_their_sign():
    table = [(2.0**-15, 0.0), (-(2.0**-24), -0.0), (2.0**-14, 2.0**-14), (-0.0, -0.0), (NAN, NAN)]
    assert_gives("arith.flush_denormals %a : f16", "f16", "f16", table)


def test_nsz_leaves_maximumnumf_the_sign_that_both_zeros_have():
    source = function("arith.maximumnumf %a, %a fastmath<nsz> : f32", "f32", "f32")
    assert decide(source, function("arith.maxnumf %a, %a : f32", "f32", "f32")).verdict == "proved"
    zero_dropped = function(
        "%z = arith.constant 0.0 : f32\n%r = arith.addf %a, %z : f32", "f32", "f32"
    )
    assert decide(source, zero_dropped).verdict == "refuted"


def test_float_predicates():
    """A predicate's bits say whether it holds of less, equal, greater and unordered operands."""
    rows = [(1.0, 2.0), (0.0, -0.0), (2.0, 1.0), (NAN, 1.0)]
    ordered = {"eq": "010", "gt": "001", "ge": "011", "lt": "100", "le": "110", "ne": "101"}
    expected = {"false": "0000", "true": "1111", "ord": "1110", "uno": "0001"}
    for name, bits in ordered.items():
        expected |= {f"o{name}": f"{bits}0", f"u{name}": f"{bits}1"}
    for name, bits in expected.items():
        found = values(f"arith.cmpf {name}, %a, %b : f32", "f32 f32", "i1", rows)
        assert found == [-int(bit) for bit in bits], name


def test_select_passes_on_only_the_chosen_poison():
    line = "%s = arith.shli %b, %c : i8\n%r = arith.select %a, %s, %b : i8"
    assert_gives(line, "i1 i8 i8", "i8", [(1, 3, 1, 6), (1, 3, 8, POISON), (0, 3, 8, 3)])


def test_a_poison_divisor_is_undefined_behaviour():
    line = "%s = arith.addi %b, %b overflow<nsw> : i8\n%r = arith.divui %a, %s : i8"
    assert_gives(line, "i8 i8", "i8", [(6, 1, 3), (6, 100, UNDEFINED)])


def test_the_sign_of_a_larger_zero_is_an_assumption():
    source = function("arith.maximumf %a, %b : f32", "f32 f32", "f32")
    lines = """%gt = arith.cmpf ugt, %a, %b : f32
        %nan = arith.cmpf uno, %b, %b : f32
        %s = arith.select %gt, %a, %b : f32
        %r = arith.select %nan, %b, %s : f32"""
    target = function(lines, "f32 f32", "f32")
    assert decide(source, target).assumptions == ("zero-sign",)
    assert decide(source, target, assumptions=frozenset()).verdict == "refuted"


def assert_ill_typed(line, inputs):
    with pytest.raises(TypingError):
        first_function(function(line, inputs))


@pytest.mark.parametrize(
    ("line", "inputs"),
    [
        ("arith.addi %a, %a : f32", "f32"),
        ("arith.addi %a, %a : si32", "si32"),
        ("arith.addf %a, %a : i32", "i32"),
        ("arith.extsi %a : i32 to i32", "i32"),
        ("arith.extui %a : i32 to index", "i32"),
        ("arith.extf %a : bf16 to f16", "bf16"),
        ("arith.trunci %a : vector<2xi32> to i8", "vector<2xi32>"),
        ("arith.index_cast %a : i32 to i64", "i32"),
        ("arith.bitcast %a : i32 to f16", "i32"),
        ("arith.bitcast %a : index to i64", "index"),
        ("arith.select %a, %b, %b : vector<2xi1>, i32", "vector<2xi1> i32"),
        ("%l, %r = arith.addui_extended %a, %a : i8, i8", "i8"),
        ("arith.constant 1 : si8", ""),
        ('"arith.cmpi"(%a, %a) <{predicate = 10 : i64}> : (i8, i8) -> i1', "i8"),
    ],
)
def test_ill_typed(line, inputs):
    assert_ill_typed(line, inputs)


def assert_round_trips(dialect, examples, version):
    """The version accepts what we print, and we read back both of its own ways to print."""
    table, texts, ops = standard_table(), [], []

    def summary(placed):
        op = placed.function.body.entry.ops[0]
        return op.name, op.attributes, op.unread, op.operand_types, op.type

    for number, (line, inputs) in enumerate(examples):
        module = read(function(line, inputs, name=f"f{number}"), table)
        with suppress(Unspellable):
            texts.append(print_module(module, table, version))
            ops += map(summary, module.functions())
    assert {op[0] for op in ops} == {
        name
        for name, op in table.ops.items()
        if name.startswith(f"{dialect}.")
        and any(spelling.since <= version <= spelling.until for spelling in op.spellings)
    }
    text = "\n".join(texts)
    for flags in ([], ["--mlir-print-op-generic"]):
        run = subprocess.run(
            [mlir_opt(version), *flags], input=text, text=True, capture_output=True
        )
        assert run.returncode == 0, run.stderr
        assert list(map(summary, read(run.stdout, table).functions())) == ops
    assert list(map(summary, read(text, table).functions())) == ops


def binary(spelled, type):
    return re.sub(r"(\S+)(.*)", rf"arith.\1 %a, %a\2 : {type}", spelled), type


EXAMPLES = [
    *(binary(spelled, type) for spelled in RULES for type in ("index", "vector<2xi8>")),
    *(binary(spelled, "tensor<?xf32>") for spelled in (*FLOATS, "mulf fastmath<fast>")),
    *((cast(*row[:3]), row[1]) for row in CASTS),
    *((f"arith.cmpi {name}, %a, %a : i1", "i1") for name in PREDICATES),
    ("arith.cmpf une, %a, %a : f16", "f16"),
    ("arith.cmpf ord, %a, %a fastmath<nnan> : f16", "f16"),
    ("arith.negf %a : f64", "f64"),
    ("arith.flush_denormals %a fastmath<nsz> : f16", "f16"),
    ("arith.divf %a, %a toward_zero fastmath<nnan> : f32", "f32"),
    ("%l, %r = arith.subui_extended %a, %a : i8, i1", "i8"),
    ("arith.select %a, %b, %b : vector<2xf32>", "i1 vector<2xf32>"),
    ("arith.select %a, %b, %b : vector<2xi1>, vector<2xf32>", "vector<2xi1> vector<2xf32>"),
    ("%l, %r = arith.addui_extended %a, %a : i8, i1", "i8"),
    *((f"%l, %r = arith.mul{sign}i_extended %a, %a : i8", "i8") for sign in "su"),
    ("arith.constant true", ""),
    (f"arith.constant {-(2**127)} : i128", ""),
    ("arith.constant dense<[0x7FC00000, -0.0]> : vector<2xf32>", ""),
]


@pytest.mark.parametrize("version", SPELLINGS)
def test_round_trip(version):
    assert_round_trips("arith", EXAMPLES, version)
