"""Branches, joins and loops, against real execution."""

from random import Random

import pytest
from oracles.comparison import assert_agree
from support.control_programs import structured, unstructured
from support.helpers import first_function

import verify
from verify.dialects.table import standard_table
from verify.ir.errors import Unsupported
from verify.semantics.bound import Bound
from verify.semantics.interpreter import interpret
from verify.semantics.lanes import Lane
from verify.semantics.machine import Machine, Setup
from verify.semantics.ranges import bounds, settled
from verify.terms.kernels import column
from verify.terms.numpy_backend import evaluate
from verify.terms.samples import every_input
from verify.terms.term import Term, any_of, concat, const, ite, variable

TABLE = standard_table()
INPUTS = [variable(name, 32) for name in "abc"]


def modelled(placed, rows, trips):
    """One symbolic run, on each row. None where it is cut off."""
    m = Machine(Setup(bound=Bound(trips, 10_000)), rival=Machine())
    [[lane]] = interpret(placed, [(Lane(x),) for x in INPUTS], m, TABLE).results
    wrong = lane.poison & m.record.followed
    wrong |= any_of(event.condition for event in m.record.undefined_behaviour)
    columns = {x: column([row[n] for row in rows], 32) for n, x in enumerate(INPUTS)}
    bits, followed, undefined = evaluate([lane.bits, m.record.followed, wrong], columns)
    assert not undefined.any()
    return [[int(each)] if ends else None for each, ends in zip(bits, followed, strict=True)]


@pytest.mark.parametrize("program", [structured, unstructured])
def test_merged_paths_give_what_the_runner_does(program):
    assert_agree(first_function(program(seed)) for seed in range(6))


@pytest.mark.parametrize("program", [structured, unstructured])
def test_a_bound_changes_only_the_runs_that_it_cuts_off(program):
    draw = Random(0)
    rows = [[draw.getrandbits(32) for _ in INPUTS] for _ in range(64)]
    cut_off = 0
    for placed in (first_function(program(seed)) for seed in range(6)):
        deep, shallow = modelled(placed, rows, 4), modelled(placed, rows, 1)
        assert None not in deep
        assert all(ours in (None, theirs) for ours, theirs in zip(shallow, deep, strict=True))
        cut_off += shallow.count(None)
    assert cut_off


def random_term(draw, depth):
    if not depth:
        return draw.choice([variable("x", 5), variable("y", 5), const(draw.randrange(32), 5)])
    a, b = random_term(draw, depth - 1), random_term(draw, draw.randrange(depth))
    binary = [Term.__add__, Term.__sub__, Term.__mul__, Term.__and__, Term.__or__]
    options = [
        lambda: draw.choice([*binary, Term.udiv, Term.urem, Term.lshr])(a, b),
        lambda: draw.choice([Term.zext, Term.sext])(a.extract(draw.randrange(3), 3), 5),
        lambda: concat(a.extract(0, 2), b.extract(1, 3)),
        lambda: ite(draw.choice([Term.ult, Term.slt, Term.eq])(a, b), *draw.sample([a, b], 2)),
    ]
    return draw.choice(options)()


def test_bounds_hold_on_every_input():
    draw, inputs = Random(0), every_input([variable("x", 5), variable("y", 5)])
    decided = 0
    for _ in range(800):
        a, b = random_term(draw, 3), random_term(draw, 2)
        test = draw.choice([Term.ult, Term.slt, Term.eq, Term.sge])(a, b)
        values, holds, answer = evaluate([a, test, settled(test)], inputs)
        assert (holds == answer).all()
        decided += settled(test) is not test
        for signed in (False, True):
            numbers = [int(x) - 32 * (signed and x > 15) for x in set(values.tolist())]
            low, high = bounds(a, signed)
            assert low <= min(numbers) and max(numbers) <= high
    assert decided > 50


SUM = """
func.func @f(%n: i32) -> i32 {
  %k0 = arith.constant 0 : i32
  %k1 = arith.constant 1 : i32
  %r = scf.for %i = %k0 to %n step %k1 iter_args(%s = %k0) -> i32 : i32 {
    %t = arith.addi %s, %i : i32
    scf.yield %t : i32
  }
  return %r : i32
}
"""


@pytest.mark.parametrize("trips", [-5, 0, 1, 5000])
def test_run_executes_a_loop(trips):
    assert verify.run(SUM, [trips]) == [sum(range(trips))]


def test_run_names_the_limit_on_trips():
    with pytest.raises(Unsupported, match="a loop of over 65,536 trips"):
        verify.run(SUM, [10**9])
