"""Every rewrite keeps the value: each one that fires is compared with the term that it replaces."""

import random
from functools import cache
from itertools import permutations, product

import numpy as np
import pytest

from verify.ir.types import BF16, F16, F32, F64
from verify.terms import kernels, simplify
from verify.terms.floats import Float, plain
from verify.terms.numpy_backend import evaluate
from verify.terms.samples import edge_values, every_input
from verify.terms.term import (
    Term,
    _intern,
    concat,
    const,
    ite,
    make,
    simplify_with,
    variable,
    variables,
    walk,
)

FORMATS = (F16, BF16, F32, F64)
BINARY = ("add", "sub", "mul", "and", "or", "xor", "udiv", "urem", "shl", "lshr", "ashr")


@cache
def column(term):
    """Every value of a 16-bit float. Edge values and random bits for wider ones."""
    draw = np.random.default_rng(term.key % 2**32)
    if term.width == 16:
        return draw.permutation(2**16).astype(np.uint64)
    noise = draw.integers(0, 2**term.width, 2**16, np.uint64)
    edges = draw.choice(kernels.column(edge_values(term.width, term.params[1]), term.width), 2**16)
    return np.where(draw.random(2**16) < 0.3, edges, noise)


@pytest.fixture
def fired():
    """The rewrites of a test, all checked when it ends."""
    pairs, rewrite = {}, simplify.rewrite

    def recording(op, width, args, params):
        if (simpler := rewrite(op, width, args, params)) is not None:
            pairs[_intern(op, width, args, params)] = simpler
        return simpler

    simplify_with(recording)
    yield pairs
    simplify_with(rewrite)


def assert_equal(before, after):
    inputs = variables(before)
    small = sum(term.width for term in inputs) <= 16
    columns = every_input(inputs) if small else {term: column(term) for term in inputs}
    if before.op in ("fadd", "fmul", "fdiv", "fconvert"):
        type = before.params[before.op == "fconvert"]
        before, after = _intern("fsame", 1, (before, after), (type,)), const(1, 1)
    old, new = evaluate([before, after], columns)
    assert before.width == after.width
    assert (old == new).all(), [(term.op, term.params) for term in walk([before])]


def grow(draw, pool):
    """One more term, made of those before."""

    def pick(width):
        fitting = [term for term in pool if term.width == width]
        if not fitting or draw.random() < 0.3:
            return const(draw.choice((0, 1, 2, -1, draw.getrandbits(width))), width)
        return draw.choice(fitting)

    a = draw.choice(pool[-3:] if draw.random() < 0.6 else pool)
    b = draw.choice([a, *(arg for arg in a.args if arg.width == a.width), *[pick(a.width)] * 4])
    a, b = draw.sample((a, b), 2)
    low = draw.choice((0, draw.randrange(a.width)))
    return draw.choice(
        [
            *[lambda: make(draw.choice(BINARY), a.width, (a, b))] * 4,
            lambda: draw.choice((Term.eq, Term.ult, Term.slt))(a, b),
            lambda: ~a,
            lambda: ite(pick(1), a, b),
            lambda: ite(pick(1), a.like(draw.choice((1, -1, 2))), draw.choice((0, 3))),
            lambda: a.extract(low, draw.randint(1, a.width - low)),
            lambda: draw.choice((a.sext, a.zext))(draw.choice((3, 6))),
            lambda: concat(a, pick(3)) if a.width <= 3 else a.extract(0, 3),
        ]
    )()


def test_random_integer_terms(fired):
    for seed in range(1200):
        draw = random.Random(seed)
        pool = [variable("c", 1), variable("x", 3), variable("y", 3)]
        for _ in range(16):
            pool.append(grow(draw, pool))
    assert len(fired) > 2000
    for before, after in fired.items():
        assert_equal(before, after)


@pytest.mark.parametrize("width", [1, 2, 3, 5])
def test_integer_patterns(fired, width):
    x, y, c = variable("x", width), variable("y", width), variable("c", 1)
    wide = width + 2
    carriers = [
        *(extend(term, wide) for term in (x, y) for extend in (Term.sext, Term.zext)),
        concat(variable("high", 2), x),
        *(const(value, wide) for value in range(1 << min(wide, 5))),
    ]
    for a, b in product(carriers[:5], carriers):
        for op in ("eq", "ult", "slt"):
            make(op, 1, (a, b)), make(op, 1, (b, a))
        for op in BINARY:
            ite(c, ~make(op, wide, (a, b)), a).extract(0, width)
    assert x.udiv(y) * y is x - x.urem(y)
    if width > 1:
        assert (x.sdiv(y) * y).eq(x) is x.srem(y).eq(0)
        assert concat(x.extract(1, width - 1), x.extract(0, 1)) is x
    x.sdiv(y) * x, x.srem(y) * y, -x.sdiv(y) * y, x - (x - y)
    for before, after in fired.items():
        assert_equal(before, after)


@pytest.mark.parametrize(("narrow", "wide"), list(permutations(FORMATS, 2)), ids=str)
def test_float_patterns(fired, narrow, wide):
    x, y = (Float(variable(name, narrow.width, narrow), narrow) for name in "xy")
    a, b, c = x.convert(wide), y.convert(wide), variable("c", 1)
    moved = [a, -a, abs(a), a.where(c, b), a.where(c, 0.1), a.where(c, float("nan"))]
    computed = [a + b, a * b, a / b, a.sqrt(), a.fma(b, b), a * 3.0, a * 0.1, (a * b).sqrt()]
    for value in (*moved, *computed, a.round("RNA"), a.round("RTN"), a.apply("fmod", b)):
        value.convert(narrow)
    for to in FORMATS:
        a.convert(to)
    x + -0.0, x + 0.0, x * 1.0, x / 1.0, x.like(1.0) / x, -(-x), abs(-x), abs(abs(x))  # noqa: B002
    x.same(x), x.lt(x), x.eq(x), abs(-Float(x.bits, BF16 if narrow == F16 else narrow))
    Float.from_int(variable("n", 12).zext(32), narrow, signed=True)
    assert len(fired) > 8
    for before, after in fired.items():
        assert_equal(before, after)


def test_a_wrong_rewrite_is_noticed():
    x = variable("x", 3)
    with pytest.raises(AssertionError):
        assert_equal(_intern("udiv", 3, (x, x), ()), x.like(1))


@pytest.mark.parametrize("type", FORMATS, ids=str)
def test_dropping_a_payload_keeps_the_value(type):
    x, payload = Float(variable("x", type.width, type), type), variable("payload", type.width)
    held = Float(x.sqrt().with_payload(payload), type)
    bits = (-held).where(variable("c", 1), abs(held)).bits
    assert payload not in variables(plain(bits, type))
    assert_equal(_intern("fsame", 1, (bits, plain(bits, type)), (type,)), const(1, 1))
