"""What may be left out of a run as dead, and what only seems so."""

import pytest
from support.buffer_pairs import function, outcome
from support.helpers import decide

LICENSED = "%dead = arith.addf %f, %f fastmath<fast> : f32"


def test_a_region_that_returns_is_not_dead():
    target = """spirv.func @f(%p: i1, %a: i32, %b: i32) -> i32 "None" {
        %undefined = spirv.Undef : i32
        %dead = spirv.IAdd %undefined, %a : i32
        spirv.mlir.selection { spirv.BranchConditional %p, ^yes, ^no
        ^yes: spirv.ReturnValue %b : i32
        ^no: spirv.mlir.merge }
        spirv.ReturnValue %a : i32 }"""
    arguments = "%p: i1, %a: i32, %b: i32"
    right = "%r = arith.select %p, %b, %a : i32; return %r : i32"
    assert decide(function(arguments, right), target).verdict == "proved"
    assert decide(function(arguments, "return %a : i32"), target).verdict == "refuted"


def test_a_store_in_a_reduction_is_not_dead():
    target = f"""{LICENSED};
        %r = scf.parallel (%i) = (%c0) to (%c2) step (%c1) init (%k0) -> i32 {{;
        scf.reduce(%k1 : i32) {{; ^bb0(%x: i32, %y: i32):; memref.store %x, %m[%c0] : M;
        scf.reduce.return %x : i32; }}; }}"""
    assert outcome("%m: memref<4xi32>, %f: f32", LICENSED, target).verdict == "refuted"


def test_what_is_undefined_for_some_choice_of_the_source_is_not_dead():
    source = (
        "%u = spirv.Undef : i1; scf.if %u {; %d = arith.divui %a, %k0 : i32; }; return %a : i32"
    )
    assert outcome("%a: i32", source, "return %k0 : i32").verdict != "refuted"


@pytest.mark.parametrize(
    "dead", ["arith.divui %a, %h : index", "memref.load %m[%l] : memref<7xi32>"]
)
def test_a_dead_op_earns_no_excuse_by_index_fits(dead):
    source = f"""%n = arith.constant -1 : index; %h = arith.shrui %n, %c1 : index;
        %l = arith.remui %h, %c7 : index; %dead = {dead}; return %a : index"""
    found = outcome("%m: memref<7xi32>, %a: index", source, "return %c0 : index", index_width=32)
    assert found.verdict == "refuted"


@pytest.mark.parametrize("upper", ["%n", "%k1000000000"])
def test_a_dead_loop_in_the_source_spoils_no_proof(upper):
    dead = f"""%r = scf.for %i = %k0 to {upper} step %k1 iter_args(%s = %a) -> i32 : i32 {{;
        %t = arith.addi %s, %i : i32; scf.yield %t : i32; }}; return %a : i32"""
    arguments = "%n: i32, %a: i32"
    assert outcome(arguments, dead, "return %a : i32").verdict == "proved"
    assert outcome(arguments, dead, "return %n : i32").verdict != "proved"
    assert outcome(arguments, "return %a : i32", dead).verdict != "proved"
