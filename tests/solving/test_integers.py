"""A condition in integers loses no input, and gains none where every operation has a form."""

import random

import pytest
from terms.test_rewrites import grow

from verify.solving import z3_backend
from verify.solving.integers import inputs_of, is_index_arithmetic, to_integer_query
from verify.solving.prover import Prover
from verify.terms.numpy_backend import values_at
from verify.terms.term import all_of, any_of, variable, walk

BITWISE, SHIFTS = {"and", "or", "xor"}, {"shl", "lshr", "ashr"}
I, J, N, M = (variable(name, 64) for name in "ijnm")  # noqa: E741


def solved(condition):
    query = to_integer_query(condition)
    answer = z3_backend.solve(query.text, [x.width for x in query.variables], 60)
    assert answer != "unknown"
    return None if answer == "unsat" else inputs_of(dict(zip(query.variables, answer, strict=True)))


def is_exact(term):
    return not any(x.op in SHIFTS or (x.op in BITWISE and x.width > 1) for x in walk([term]))


@pytest.mark.parametrize("wraps_every_term", [False, True])
def test_random_terms_have_their_values_and_no_others(wraps_every_term, monkeypatch):
    if wraps_every_term:
        monkeypatch.setattr("verify.solving.integers._MOST_WIDTHS", 0)
    compared = 0
    for seed in range(150):
        draw = random.Random(seed)
        pool = [variable("c", 1), variable("x", 3), variable("y", 3)]
        inputs = {x: draw.getrandbits(x.width) for x in pool}
        for _ in range(24):
            pool.append(grow(draw, pool))
        given = all_of(x.eq(bits) for x, bits in inputs.items())
        right = {x: x.eq(bits) for x, bits in zip(pool, values_at(pool, inputs), strict=True)}
        assert solved(given & all_of(right.values())) is not None, seed
        exact = list(filter(is_exact, pool))
        assert solved(given & any_of(~right[x] for x in exact)) is None, seed
        compared += len(exact)
    assert compared > 2000


def test_a_flipped_variable_is_solved_for():
    assert solved(((I ^ 4) * 3).eq(3)) == {I: 5}


@pytest.mark.parametrize("off_by_one", [False, True])
def test_an_element_lies_within_its_matrix(off_by_one):
    small = N.ult(2**31) & M.ult(2**31)
    inside = I.ult(N) & (J.ule(M) if off_by_one else J.ult(M))
    condition = small & inside & (I * M + J).uge(N * M)
    assert is_index_arithmetic(condition)
    found = solved(condition)
    assert values_at([condition], found) == [1] if off_by_one else found is None


def test_the_prover_undoes_a_delinearization():
    rebuilt = I.udiv(21) * 21 + I.urem(21).udiv(3) * 3 + I.urem(3)
    assert Prover(60).solve(rebuilt.ne(I)) is None


def squared(times):
    term = I
    for _ in range(times):
        term = term * term + 3
    return term


def test_a_chain_of_squares_gives_a_query_that_grows_with_its_length():
    short, long = (len(to_integer_query(squared(n).eq(J)).text) for n in (8, 16))
    assert long < 4 * short
