"""numpy and the solvers give each term operation the value that exact arithmetic gives it."""

import math
import random
from fractions import Fraction
from functools import cache
from itertools import product

import pytest

from verify.ir.types import BF16, F16, F32, F64
from verify.solving import solvers
from verify.solving.smtlib import to_query
from verify.terms import kernels
from verify.terms.numpy_backend import evaluate
from verify.terms.samples import edge_values
from verify.terms.term import all_of, any_of, make, variable

FORMATS = (F16, BF16, F32, F64)
WIDTHS = (1, 2, 3, 8, 32, 63, 64, 65, 128)


def signed(bits, width):
    return bits - (bits >> width - 1 << width)


INTEGER = {
    "add": lambda w, a, b: a + b,
    "sub": lambda w, a, b: a - b,
    "mul": lambda w, a, b: a * b,
    "and": lambda w, a, b: a & b,
    "or": lambda w, a, b: a | b,
    "xor": lambda w, a, b: a ^ b,
    "udiv": lambda w, a, b: a // b if b else -1,
    "urem": lambda w, a, b: a % b if b else a,
    "shl": lambda w, a, b: a << min(b, w),
    "lshr": lambda w, a, b: a >> min(b, w),
    "ashr": lambda w, a, b: signed(a, w) >> min(b, w),
}
INTEGER_TESTS = {
    "eq": lambda w, a, b: a == b,
    "ult": lambda w, a, b: a < b,
    "slt": lambda w, a, b: signed(a, w) < signed(b, w),
}


class Case:
    """`inputs` are widths or formats. `exact` takes their bits and gives the result's."""

    def __init__(self, op, inputs, width, params, exact):
        self.op, self.inputs, self.width, self.params, self.exact = op, inputs, width, params, exact
        self.widths = [getattr(kind, "width", kind) for kind in inputs]

    def __repr__(self):
        return " ".join(map(str, (self.op, *self.inputs, "to", self.width, *self.params)))

    def applied(self, prefix=""):
        args = tuple(variable(f"{prefix}x{n}", width) for n, width in enumerate(self.widths))
        return args, make(self.op, self.width, args, self.params)

    def rows(self, limit):
        """Every input of a small case. Otherwise edge values, and numbers of like size."""
        draw = random.Random(repr(self))
        rows = list(product(*map(values_of, self.inputs)))
        if sum(self.widths) > 7:
            rows = draw.sample(rows, min(len(rows), limit * 2 // 3))
            rows += [tuple(ordinary(k, draw) for k in self.inputs) for _ in range(limit // 3)]
        return [(row, int(self.exact(*row)) % (1 << self.width)) for row in rows]


def ordinary(kind, draw):
    if kind not in FORMATS:
        return draw.getrandbits(kind) >> draw.choice((0, draw.randrange(kind)))
    exponent = bias(kind) + draw.randint(-3, 12)
    fraction = draw.getrandbits(kind.fraction) & -1 << draw.randrange(kind.fraction)
    return draw.getrandbits(1) << kind.width - 1 | exponent << kind.fraction | fraction


@cache
def values_of(kind):
    if kind not in FORMATS:
        ties = [(1 << kind - 1) + (1 << kind - p - 1) for p in (8, 11, 24, 53) if kind > p + 1]
        edges = [*edge_values(kind, None), *ties, *(tie + 1 for tie in ties), 65519, 65520]
        return range(1 << kind) if kind <= 3 else sorted({n % (1 << kind) for n in edges})
    one, normal = bias(kind) << kind.fraction, 1 << kind.fraction
    edges = [one + 1, one - 1, one - normal - 1, normal, normal - 1, 3, top(kind) + 1]
    for narrow in FORMATS:  # Halfway between two values of a narrower format, and just above.
        if narrow.fraction < kind.fraction:
            edges += [one + (normal >> narrow.fraction + 1) + above for above in (0, 1)]
    powers = [rounded(Fraction(2) ** n, kind) for n in (-25, 8, kind.fraction, 63, 64, 127)]
    return [*edge_values(kind.width, kind), *edges, *powers]


def bias(type):
    return (1 << type.width - type.fraction - 2) - 1


def top(type):
    return 2 * bias(type) + 1 << type.fraction


def number(bits, type):
    """As a Python float, which holds every format exactly."""
    exponent, fraction = divmod(bits % (1 << type.width - 1), 1 << type.fraction)
    if exponent > 2 * bias(type):
        size = math.nan if fraction else math.inf
    else:
        significand = fraction + (bool(exponent) << type.fraction)
        size = math.ldexp(significand, max(exponent, 1) - bias(type) - type.fraction)
    return -size if bits >> type.width - 1 else size


def rounded(value, type):
    """The bits nearest to a fraction or a float, ties to even."""
    if value != value:
        return top(type) | 1 << type.fraction - 1
    sign = (value < 0 or (value == 0 and math.copysign(1, value) < 0)) << type.width - 1
    if abs(value) in (0, math.inf):
        return sign | (top(type) if value else 0)
    size = abs(Fraction(value))
    exponent = size.numerator.bit_length() - size.denominator.bit_length()
    exponent = max(exponent - (size < Fraction(2) ** exponent), 1 - bias(type))
    steps = round(size / Fraction(2) ** (exponent - type.fraction))
    return sign | min((exponent + bias(type) - 1 << type.fraction) + steps, top(type))


def fma(a, b, c):
    if not (math.isfinite(a) and math.isfinite(b) and a and b):
        return a * b + c
    return Fraction(a) * Fraction(b) + Fraction(c) if math.isfinite(c) else c


def divide(a, b):
    if b == 0:
        return a * math.copysign(math.inf, b)
    return Fraction(a) / Fraction(b) if a and math.isfinite(a) and math.isfinite(b) else a / b


def root(a):
    if not 0 < a < math.inf:
        return math.nan if a < 0 else a
    scaled = int(Fraction(a) * 4**700)
    whole = math.isqrt(scaled)
    return Fraction(2 * whole + (whole * whole != scaled), 2**701)


def integral(rule):
    return lambda a: math.copysign(rule(a), a) if math.isfinite(a) else a


ROUNDED = {
    ("fadd",): lambda a, b: fma(a, 1.0, b),
    ("fmul",): lambda a, b: fma(a, b, -0.0),
    ("fdiv",): lambda a, b: divide(a, b),
    ("ffma",): fma,
    ("fsqrt",): root,
    ("fround", "RNE"): integral(round),
    ("fround", "RNA"): integral(lambda a: math.floor(abs(Fraction(a)) + Fraction(1, 2))),
    ("fround", "RTP"): integral(math.ceil),
    ("fround", "RTN"): integral(math.floor),
    ("fround", "RTZ"): integral(math.trunc),
}
FLOAT_TESTS = {
    "feq": lambda a, b: a == b,
    "flt": lambda a, b: a < b,
    "fsame": lambda a, b: repr(a) == repr(b),
}


def integer_cases(w):
    for table, width in ((INTEGER, w), (INTEGER_TESTS, 1)):
        for op, rule in table.items():
            yield Case(op, (w, w), width, (), lambda a, b, rule=rule: rule(w, a, b))
    yield Case("not", (w,), w, (), lambda a: ~a)
    yield Case("ite", (1, w, w), w, (), lambda c, a, b: a if c else b)
    yield Case("concat", (w, 3), w + 3, (), lambda a, b: a * 8 + b)
    yield Case("sext", (w,), 2 * w, (), lambda a: signed(a, w))
    yield Case("extract", (w,), w - w // 2, (w // 2,), lambda a: a >> w // 2)


def float_cases(type):
    width, sign = type.width, 1 << type.width - 1

    def on_numbers(rule, result=None):
        def exact(*row):
            value = rule(*(number(bits, type) for bits in row))
            return rounded(value, result) if result else value

        return exact

    def payload(bits, chosen):
        nan = chosen | top(type) | (0 if chosen % (1 << type.fraction) else rounded(math.nan, type))
        return nan if math.isnan(number(bits, type)) else bits

    for (op, *more), rule in ROUNDED.items():
        inputs = (type,) * rule.__code__.co_argcount
        yield Case(op, inputs, width, (type, *more), on_numbers(rule, type))
    for op, rule in FLOAT_TESTS.items():
        yield Case(op, (type, type), 1, (type,), on_numbers(rule))
    yield Case("fneg", (type,), width, (type,), lambda a: a ^ sign)
    yield Case("fabs", (type,), width, (type,), lambda a: a % sign)
    yield Case("fpayload", (type, type), width, (type,), payload)
    for to in set(FORMATS) - {type}:
        yield Case("fconvert", (type,), to.width, (type, to), on_numbers(lambda a: a, to))
    for w in (1, 8, 32, 64, 128):
        yield Case("ffrom", (w,), width, (type,), lambda a: rounded(Fraction(a), type))
        whole = on_numbers(lambda a, w=w: int(abs(a)) if abs(a) < 2**w else 0)
        yield Case("fto", (type,), w, (type,), whole)


CASES = {
    **{f"i{width}": list(integer_cases(width)) for width in WIDTHS},
    **{str(type): list(float_cases(type)) for type in FORMATS},
}


def pinned(case, rows):
    """That some row comes out wrong. Each row has variables of its own."""
    pins, wrong = [], []
    for position, (row, expected) in enumerate(rows):
        args, result = case.applied(f"row{position}")
        pins += [arg.eq(bits) for arg, bits in zip(args, row, strict=True)]
        wrong.append(result.ne(expected))
    return all_of(pins) & any_of(wrong)


def searched(case, rows):
    """The same with shared variables, so that a solver builds its circuit and cannot fold."""
    args, result = case.applied()
    return any_of(
        all_of(arg.eq(bits) for arg, bits in zip(args, row, strict=True)) & result.ne(expected)
        for row, expected in rows
    )


def ask(name, condition):
    return solvers.solver(name).ask(to_query(condition), 60)


@pytest.mark.parametrize("kind", CASES)
def test_numpy_is_exact(kind):
    for case in CASES[kind]:
        rows, expected = zip(*case.rows(900), strict=True)
        args, result = case.applied()
        columns = map(kernels.column, zip(*rows, strict=True), case.widths)
        [values] = evaluate([result], dict(zip(args, columns, strict=True)))
        wrong = [row for row, a, b in zip(rows, values.tolist(), expected, strict=True) if a != b]
        assert not wrong, case


@pytest.mark.parametrize("name", solvers.installed())
@pytest.mark.parametrize("kind", CASES)
def test_solver_is_exact(kind, name):
    for case in CASES[kind]:
        encode = searched if sum(case.widths) <= 16 else pinned
        assert ask(name, encode(case, case.rows(18))) == "unsat", case


@pytest.mark.parametrize("name", solvers.installed())
@pytest.mark.parametrize("type", FORMATS, ids=str)
def test_comparisons_of_bits_and_of_floats_are_exact(type, name):
    """They are written on bits, unless the query also computes a float."""
    computes = make("ffrom", type.width, (variable("n", 1),), (type,)).eq(0)
    for case in CASES[str(type)]:
        if case.op in FLOAT_TESTS:
            wrong = searched(case, case.rows(24))
            assert ask(name, wrong) == ask(name, wrong & computes) == "unsat", case


@pytest.mark.parametrize("name", solvers.installed())
@pytest.mark.parametrize("encode", [pinned, searched])
def test_solver_notices_a_wrong_row(encode, name):
    case = CASES["f16"][0]
    (row, expected), *others = case.rows(6)
    assert set(row) <= set(ask(name, encode(case, [(row, expected ^ 1), *others])))


@pytest.mark.parametrize("type", FORMATS, ids=str)
@pytest.mark.parametrize("function", sorted(set(kernels.FUNCTIONS) - {"rsqrt"}))
def test_functions_are_those_of_the_c_library(function, type):
    inputs = [1.5 if function == "acosh" else 0.75, -2.5]
    inputs = inputs[: 2 if function in ("pow", "atan2", "fmod") else 1]
    args = tuple(variable(f"x{n}", type.width) for n in range(len(inputs)))
    columns = [kernels.column(rounded(value, type), type.width) for value in inputs]
    result = make("fapply", type.width, args, (type, function))
    [[bits]] = evaluate([result], dict(zip(args, columns, strict=True)))
    assert abs(int(bits) - rounded(getattr(math, function)(*inputs), type)) <= 4
