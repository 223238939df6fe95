"""Each of a tool's lesser passes has its turn, on programs with the ops that it rewrites."""

from collections import Counter
from random import Random

from support.helpers import mlir_opt

import verify
from strategies.generation import OPS, generate
from strategies.types import ELEMENTS
from verify.campaign.drills import Turns
from verify.campaign.effects import ANY, Effects
from verify.campaign.routing import rewrites_of

PEELING, TO_WHILE = "--scf-for-loop-peeling", "--scf-for-to-while"


def drills(ops, effects, rounds, weights=None, hung=()):
    turns = Turns(verify.Tool(mlir_opt()), ops, effects, hung)
    return [each for n in range(rounds) for each in turns.take(320, weights or {}, Random(n))]


def test_every_pass_has_a_turn_before_any_has_two():
    passes = rewrites_of(OPS, verify.Tool(mlir_opt()))
    first = drills(OPS, Effects({}), len(passes) // 10 + 1)[: 8 * len(passes)]
    assert Counter(each.passes for each in first) == dict.fromkeys(passes, 8)
    assert {each.ops[0] for each in first if each.passes == PEELING} == {"scf.for"}


def test_a_pass_that_rewrites_nothing_waits_longer_but_not_for_ever():
    effects = Effects({PEELING: {ANY: (30, 0)}, TO_WHILE: {ANY: (30, 30)}})
    counts = Counter(each.passes for each in drills(["scf.for"], effects, 400))
    assert 0 < 1.5 * counts[PEELING] < counts[TO_WHILE]


def test_an_op_that_is_not_to_be_drawn_has_no_drill():
    found = drills(["scf.for", "scf.while"], Effects({}), 60, {"scf.for": 0})
    assert {op for each in found for op in each.ops} == {"scf.while"}


def test_a_pass_that_has_hung_waits_longer_but_not_for_ever():
    counts = Counter(each.passes for each in drills(["scf.for"], Effects({}), 400, hung={PEELING}))
    assert 0 < 5 * counts[PEELING] < counts[TO_WHILE]


def test_passes_that_were_given_leave_no_turns():
    turns = Turns(verify.Tool(mlir_opt(), PEELING), OPS, Effects({}), ())
    assert turns.take(320, {}, Random(0)) == ()


def test_a_choosy_pass_gets_the_elements_that_it_has_rewritten():
    seen = dict.fromkeys(ELEMENTS, (50, 0)) | {ANY: (30, 2), "i4": (20, 20)}
    found = drills(["scf.for"], Effects({PEELING: seen, TO_WHILE: {ANY: (30, 30)}}), 200)
    elements = Counter(each.element for each in found if each.passes == PEELING and each.element)
    assert elements["i4"] > 0.9 * elements.total()
    assert not any(each.element for each in found if each.passes == TO_WHILE)
    cases = generate(0, 40, ops=["arith"], around=["arith.addi"], element="i4")
    assert sum("i4" in case.elements for case in cases) > 20
