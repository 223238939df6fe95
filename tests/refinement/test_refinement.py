"""Poison, undefined behaviour, vacuity, tensors and limits."""

import pytest
from support.refinement_pairs import outcome, summary

from verify.solving.prover import Prover

II, B = "i8, i8 -> i8", "i8, i8, i1 -> i8"
POISON, ZERO, ONE = "%p = ub.poison;", "%z = arith.constant 0;", "%o = arith.constant 1;"
ADD, NSW = "%r = arith.addi %a, %b", "%r = arith.addi %a, %b overflow<nsw>"
DIVIDE = "%q = arith.divui %a, %b;"

# fmt: off
UNDEFINED = [
    ("proved", II, NSW, ADD),
    ("refuted", II, ADD, NSW),
    ("proved", II, POISON + "return %p", "return %a"),
    ("refuted", II, "return %a", POISON + "return %p"),
    ("refuted", II, ZERO + "return %z", POISON + ZERO + "%r = arith.andi %p, %z"),
    ("proved", II, "return %a", "%x = arith.shli %a, %b; return %a"),
    ("proved", B, "return %a", POISON + "%t = arith.constant 1 : i1; %r = arith.select %t, %a, %p"),
    ("proved", B, POISON + "%r = arith.select %c, %a, %p", "return %a"),
    ("refuted", B, POISON + "%r = arith.select %c, %a, %p", "return %b"),
    ("refuted", B, "return %a", "%p = ub.poison : i1; %r = arith.select %p, %a, %a"),
    ("refuted", II, "return %a", DIVIDE + "return %a"),
    ("proved", II, DIVIDE + "return %a", "return %a"),
    ("refuted", II, POISON + "return %p", DIVIDE + "return %q"),
    ("refuted", II, DIVIDE + "return %a", "%q = arith.remsi %a, %b; return %a"),
    ("refuted", II, "return %a", POISON + ONE + "%d = arith.ori %p, %o;"
     "%q = arith.divui %a, %d; return %a"),
    ("refuted", II, "return %a", "%u = spirv.Undef; %q = spirv.UDiv %a, %u; return %a"),
    ("proved", II, "return %a", ONE + "%u = spirv.Undef; %d = arith.ori %u, %o;"
     "%q = spirv.UDiv %a, %d; return %a"),
    ("vacuous", II, ZERO + "%r = arith.divui %a, %z", "return %b"),
    ("vacuous", II, "%u = spirv.Undef; %r = spirv.UDiv %a, %u", "return %b"),
    ("vacuous", "i32, i32 -> i32", "%x = arith.addi %a, %b; %y = arith.subi %x, %b;"
     "%z = arith.xori %y, %a; %r = arith.divui %a, %z", "return %b"),
    # The source is undefined for a reason that shares no variable with the wrong lane.
    ("vacuous", II, "%x = arith.muli %b, %b; %t = arith.constant 2; %y = arith.andi %x, %t;"
     "%q = arith.divui %b, %y; return %a", ZERO + "return %z"),
    ("refuted", II, "%t = arith.constant 64; %y = arith.andi %b, %t;"
     "%q = arith.divui %b, %y; return %a", ZERO + "return %z"),
]

D, HUGE = "tensor<?xi8>", "tensor<100000x1000xi8>"
AT = f"%r = tensor.extract %a[%b] : {D}"
DIM = f"%z = arith.constant 0 : index; %r = tensor.dim %a, %z : {D}"
PAIRS = "tensor<2xcomplex<f32>>"
BY_LANE = "%r = arith.select %c, {}, {} : tensor<2xi1>, T".format
TENSORS = [
    ("proved", f"{D}, {D} -> {D}", ADD, "%r = arith.addi %b, %a"),
    ("refuted", f"{D}, {D} -> {D}", ADD, NSW),
    ("refuted", f"{D}, {D} -> {D}", "return %a", "return %b"),
    ("refuted", f"{D}, {D} -> {D}", "return %a", "%x = arith.addi %a, %b; return %a"),
    ("proved", f"{HUGE}, {HUGE} -> {HUGE}", "%x = arith.xori %a, %b; %r = arith.xori %x, %b",
     "return %a"),
    ("refuted", f"{HUGE}, i8 -> {HUGE}", "return %a",
     "%i = arith.constant 777 : index; %r = tensor.insert %b into %a[%i, %i]"),
    ("proved", f"{D}, index -> {D}",
     "%x = tensor.extract %a[%b]; %r = tensor.insert %x into %a[%b]", "return %a"),
    ("refuted", f"{D}, index -> {D}", "return %a", "%x = tensor.extract %a[%b]; return %a"),
    ("refuted", f"{D}, index, index -> i8", AT + "; %y = tensor.extract %a[%c]; return %r",
     AT.replace("%b", "%c")),
    ("proved", f"{D}, index, index -> i8", AT, "%x = arith.xori %b, %c : index;"
     "%i = arith.xori %x, %c : index; %r = tensor.extract %a[%i]"),
    ("refuted", f"{D} -> index", DIM, "%r = arith.constant 0 : index"),
    ("unsupported", f"{D}, {D} -> {D}", "%r = arith.divui %a, %b", "return %a"),
    ("proved", "tensor<?xf32>, tensor<?xf32> -> tensor<?xf32>",
     "%r = arith.maxnumf %a, %b", "%r = arith.maxnumf %b, %a"),
    ("refuted", "tensor<?xf32>, tensor<?xf32> -> tensor<?xf32>",
     "%r = arith.maxnumf %a, %b", "%r = arith.maximumf %a, %b"),
    ("refuted", f"{PAIRS}, {PAIRS}, tensor<2xi1> -> {PAIRS}",
     BY_LANE("%a", "%b"), BY_LANE("%b", "%a")),
    ("proved", "tensor<vector<2048xi8>> -> tensor<vector<2048xi8>>", "return %a",
     "%x = tensor.extract %a[]; %r = tensor.insert %x into %a[]"),
]
# fmt: on


@pytest.mark.parametrize("case", UNDEFINED + TENSORS)
def test_verdict(case):
    assert summary(*case[1:]) == case[0]


def test_unrelated_signatures_are_invalid_even_with_an_unknown_op():
    unknown = '%r = "my.op"(%a) : (i8) -> f32'
    assert summary("i8 -> i8 => i8 -> f32", "return %a", unknown) == "invalid"
    assert summary("i8 -> f32", unknown, unknown) == "unsupported"


def test_an_unknown_op_in_the_source_may_ask_for_another_signature():
    unknown = '%r = "my.op"(%a) : (i8) -> f32'
    assert summary("i8 -> f32 => i8 -> i8", unknown, "return %a") == "unsupported"


def test_recursion_is_unsupported():
    assert outcome("i8 -> i8", "%r = call @f(%a) : (i8) -> i8", "return %a").unsupported == (
        "recursion",
    )


WIDE = "vector<512xi32>, vector<512xi32> -> vector<512xi32>"


def test_lanes_that_differ_only_in_name_are_one_query(monkeypatch):
    asked, solve = [], Prover.solve
    monkeypatch.setattr(Prover, "solve", lambda *given: asked.append(given) or solve(*given))
    target = DIVIDE + "%x = arith.ori %q, %a; %y = arith.andi %q, %a; %r = arith.addi %x, %y"
    assert summary(WIDE, DIVIDE + "%r = arith.addi %q, %a", target) == "proved"
    assert len(asked) == 1


def test_one_wrong_lane_among_many_right_ones_is_found():
    right = DIVIDE + "%x = arith.ori %q, %a; %y = arith.andi %q, %a; %w = arith.addi %x, %y;"
    wrong = "%e = vector.extract %w[3] : i32 from T; %r = vector.insert %e, %w[400] : i32 into T"
    witness = outcome(WIDE, DIVIDE + "%r = arith.addi %q, %a", right + wrong).witness
    assert witness["lane"] == 400
    assert all(lane["value"] != "0" for lane in witness["inputs"][1]["lanes"])


def test_the_time_limit_also_bounds_interpreting(monkeypatch):
    monkeypatch.setattr("verify.refinement.trial.GRACE_SECONDS", 0)
    found = outcome(WIDE, ADD, ADD, timeout=0)
    assert found.verdict == "unsupported"
    assert "too large" in found.reason


def test_without_time_for_a_solver_nothing_hard_is_proved(monkeypatch):
    monkeypatch.setattr("verify.refinement.trial.GRACE_SECONDS", 600)
    source = "%x = arith.addi %b, %c; %r = arith.muli %a, %x"
    target = "%x = arith.muli %a, %b; %y = arith.muli %a, %c; %r = arith.addi %x, %y"
    found = outcome("i61, i61, i61 -> i61", source, target, timeout=0)
    assert (found.verdict, found.reason[:9]) == ("tested", "no solver")
