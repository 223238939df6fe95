"""A witness is real and small, and names the op where the fault arose."""

import pytest
from support.helpers import first_function
from support.refinement_pairs import function, outcome

from verify.dialects.table import standard_table
from verify.execution.execute import execute
from verify.refinement import replay

II, V = "i32, i32 -> i32", "vector<2xi32> -> vector<2xi32>"
ADD = "%r = arith.addi %a, %b"
SHIFT = "func.func @g(%x: i32, %y: i32) -> i32 {\n%h = arith.shli %x, %y : i32\nreturn %h : i32\n}"


@pytest.fixture(autouse=True)
def ample_time_to_simplify(monkeypatch):
    monkeypatch.setattr(replay, "_SECONDS_TO_SIMPLIFY", 600)


def values(witness):
    return [int(lane["value"]) for each in witness["inputs"] for lane in each["lanes"]]


# fmt: off
ORIGINS = [
    ("value", "%w = arith.subi", "i32, i32 -> vector<2xi32>",
     "%w = arith.addi %a, %b; %r = vector.broadcast %w : i32 to vector<2xi32>",
     "%w = arith.subi %a, %b; %r = vector.broadcast %w : i32 to vector<2xi32>"),
    ("value", "%r = vector.shuffle", V, "%r = arith.addi %a, %a",
     "%x = arith.addi %a, %a; %r = vector.shuffle %x, %x [1, 0] : T, T"),
    ("value", "%r = spirv.ISub", "i8, i8 -> i8 => i32, i32 -> i32", ADD, "%r = spirv.ISub %a, %b"),
    ("poison", "%x = arith.addi", II, ADD,
     "%dead = ub.poison; %x = arith.addi %a, %b overflow<nuw>; %r = arith.ori %x, %x"),
    ("poison", "%q = ub.poison", "i32 -> i32, i32", "%p = ub.poison; return %p, %a",
     "%q = ub.poison; %p = ub.poison; return %p, %q"),
    ("poison", "%h = arith.shli", II, "return %a",
     "%x = call @g(%a, %b) : (T, T) -> T; %z = arith.subi %x, %x; %r = arith.addi %a, %z"),
    ("undefined value", "%r = spirv.VectorShuffle", V, "return %a",
     "%u = spirv.Undef; %e = spirv.CompositeExtract %a[0 : i32] : T;"
     "%x = spirv.CompositeInsert %e, %u[0 : i32] : i32 into T;"
     "%r = spirv.VectorShuffle [0 : i32, -1 : i32] %x, %x : T, T -> T"),
    ("undefined behaviour", "%q = arith.divui", II, ADD, "%q = arith.divui %a, %b;" + ADD),
]
# fmt: on


@pytest.mark.parametrize("case", ORIGINS)
def test_origin(case):
    kind, origin, *pair = case
    witness = outcome(*pair, callees=SHIFT).witness
    assert (witness["kind"], witness["origin"][: len(origin)]) == (kind, origin)


@pytest.mark.parametrize(
    ("source", "target", "largest"),
    [
        (ADD, "%r = arith.ori %a, %b", 1),
        ("%r = arith.divsi %a, %b", "%r = arith.divui %a, %b", 2),
        ("%r = arith.remui %a, %b", "%q = arith.remui %a, %b; return %a", 1),
        ("%k = arith.constant 4096; %r = arith.andi %a, %k", "%r = arith.constant 0", 4096),
    ],
)
def test_inputs_are_small_and_give_the_results_shown(source, target, largest):
    witness = outcome(II, source, target).witness
    inputs = values(witness)
    assert max(map(abs, inputs)) <= largest
    for body, shown in ((source, "expected"), (target, "actual")):
        [result] = execute(first_function(function(II, body)), inputs, standard_table())
        assert str(result) == witness[shown]["value"]
    assert witness["expected"] != witness["actual"]


def test_the_source_is_defined_in_the_lanes_that_are_right():
    signature = "vector<4xi32>, vector<4xi32> -> vector<4xi32>"
    source = "%r = arith.divui %a, %b"
    target = "%q = arith.divui %a, %b; %r = vector.shuffle %q, %a [0, 1, 6, 3] : T, T"
    witness = outcome(signature, source, target).witness
    assert witness["lane"] == 2
    assert all(values(witness)[4:])


def test_a_dynamic_tensor_is_small_and_shows_only_elements_that_it_has():
    signature = "tensor<?xi32> -> tensor<?xi32>"
    [shown] = outcome(signature, "return %a", "%r = arith.addi %a, %a").witness["inputs"]
    assert shown["sizes"] == [1]
    assert shown["elements"] == [{"index": [0], "lanes": [{"value": "1", "hex": "0x00000001"}]}]


def test_most_lanes_of_a_wide_vector_are_zero():
    reduction = "%r = vector.reduction <{}>, %a : T into i32".format
    inputs = values(outcome("vector<300xi32> -> i32", reduction("add"), reduction("xor")).witness)
    assert [value for value in inputs if value] == [1, 1]
