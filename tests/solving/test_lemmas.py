"""Lemmas hold on all inputs, and merging keeps a condition's inputs."""

import random
from itertools import combinations_with_replacement, permutations, product

import numpy as np
import pytest
from terms.test_rewrites import FORMATS, column, grow

from verify.solving import lemmas
from verify.solving.abstraction import abstractions, facts
from verify.solving.merging import merged
from verify.terms import kernels
from verify.terms.floats import Float
from verify.terms.numpy_backend import evaluate
from verify.terms.samples import edge_values, every_input
from verify.terms.term import FALSE, Term, all_of, any_of, ite, variable, variables, walk

WIDTHS = list(combinations_with_replacement((1, 2, 3, 4, 5), 2))
UNARY_FUNCTIONS = sorted(kernels.FUNCTIONS.keys() - {"pow", "atan2", "fmod"})


def assert_valid(stated, inputs=None):
    stated = list(stated)
    assert stated
    assert all(holds.all() for holds in evaluate(stated, inputs or every_input(variables(*stated))))


def never(condition):
    return not evaluate([condition], every_input(variables(condition)))[0].any()


def applied(operation, prefix, width):
    return operation(variable(f"{prefix}0", width), variable(f"{prefix}1", width))


@pytest.mark.parametrize("operation", [Term.__mul__, Term.udiv, Term.urem])
@pytest.mark.parametrize("width", range(1, 9))
def test_one_integer_operation(operation, width):
    assert_valid(lemmas.about(applied(operation, "x", width)))


@pytest.mark.parametrize("operation", [Term.__mul__, Term.udiv])
@pytest.mark.parametrize(("narrow", "wide"), WIDTHS[:-1])
def test_two_integer_operations(operation, narrow, wide):
    one, other = applied(operation, "x", narrow), applied(operation, "y", wide)
    assert_valid([*lemmas.between(one, other), *lemmas.between(other, one)])


@pytest.mark.parametrize(("multiplied", "divided"), list(product((1, 2, 3, 4), repeat=2)))
def test_a_product_that_undoes_a_division(multiplied, divided):
    terms = applied(Term.__mul__, "x", multiplied), applied(Term.udiv, "y", divided)
    assert_valid(lemmas.undoing(*terms))


@pytest.mark.parametrize("width", [2, 4, 6, 8])
def test_long_multiplication(width):
    assert_valid([lemmas.by_halves(applied(Term.__mul__, "x", width))])


def float_operations(type):
    return [
        lambda a, b, c: (a + b).bits,
        lambda a, b, c: (a * b).bits,
        lambda a, b, c: (a / b).bits,
        lambda a, b, c: a.fma(b, c).bits,
        lambda a, b, c: a.sqrt().bits,
        *(lambda a, b, c, name=name: a.apply(name).bits for name in UNARY_FUNCTIONS),
        lambda a, b, c: a.apply("pow", b).bits,
        lambda a, b, c: a.apply("atan2", b).bits,
        lambda a, b, c: a.apply("fmod", b).bits,
        lambda a, b, c: a.to_int(8, signed=True)[0],
        lambda a, b, c: a.to_int(32, signed=False)[0],
        *(lambda a, b, c, mode=mode: a.round(mode).bits for mode in kernels.ROUNDINGS),
        *(lambda a, b, c, to=to: a.convert(to).bits for to in FORMATS),
    ]


@pytest.mark.parametrize("type", FORMATS, ids=str)
def test_float_operations(type):
    """Operands come from a few values, so that those of two operations are often equal."""
    operands = [Float(variable(f"x{n}", type.width, type), type) for n in range(6)]
    sides = operands[:3], operands[3:]
    terms = [operation(*side) for operation in float_operations(type) for side in sides]
    stated = list(facts(any_of(term.eq(1) for term in terms)))
    assert_valid(stated, {x.bits: column(x.bits)[:4096] for x in operands})
    edges = [*edge_values(type.width, type), kernels.infinity_bits(type) + 1, 2**type.width - 1]
    draw = np.random.default_rng(0)
    few = draw.choice(kernels.column(edges, type.width), (3, 8192))
    picks = (few[draw.integers(0, 3, 8192), np.arange(8192)] for _ in operands)
    assert_valid(stated, dict(zip((x.bits for x in operands), picks, strict=True)))


@pytest.mark.parametrize("type", FORMATS, ids=str)
def test_one_float_operation_on_every_value(type):
    x = Float(variable("x", type.width, type), type)
    terms = [x.round("RNA").bits, *(x.convert(to).bits for to in FORMATS if to != type)]
    stated = [fact for term in terms for fact in lemmas.about(term)]
    halves = kernels.encode(np.array([0.5, 1.5, -2.5, 2.0**type.fraction - 0.5]), type)
    near = np.concatenate([column(x.bits), halves - 1, halves, halves + 1])
    assert_valid(stated, {x.bits: near})


@pytest.mark.parametrize(("one", "other"), list(permutations((3, 12), 2)))
def test_conversions_from_integers(one, other):
    values = variable("x", one), variable("y", other)
    assert_valid(
        lemmas.between(*(Float.from_int(v, FORMATS[1], signed=False).bits for v in values))
    )


def test_an_abstraction_has_no_costly_operation():
    x, y = (Float(variable(name, 32), FORMATS[2]) for name in "xy")
    coarse, fine = ({t.op for t in walk([c])} for c in abstractions((x / y).lt(x + y)))
    assert not coarse & {"fdiv", "fadd"}
    assert fine & {"fdiv", "fadd"} == {"fadd"}


def test_merging_keeps_the_inputs_of_random_conditions():
    changed = 0
    for seed in range(300):
        draw = random.Random(seed)
        pool = [variable("c", 1), variable("x", 3), variable("y", 3)]
        for _ in range(24):
            pool.append(grow(draw, pool))
        pairs = [(a, b) for a, b in permutations(pool, 2) if a.width == b.width and a is not b]
        condition = all_of((a * a).ule(b) for a, b in draw.sample(pairs, 4))
        simpler = merged(condition, lambda c: sum(v.width for v in variables(c)) < 15 and never(c))
        changed += simpler is not condition
        assert never(simpler ^ condition), seed
    assert changed > 100


def test_merging_uses_what_is_given_but_never_to_prove_it():
    x, y = variable("x", 4), variable("y", 4)
    guarded = ite(y.eq(0), x, x ^ y ^ x)
    differ = (guarded * x).ne(y * x)
    assert merged(y.ne(0) & differ, never) is FALSE
    assert not never(merged(differ, never))
    assert not never(merged(guarded.eq(y) & y.ne(0), never))
