"""Loops whose end is hard to see."""

import pytest
from support.buffer_pairs import outcome

SEARCH = """%r = scf.while (%i = %k0) : (i32) -> i32 {{; %in = arith.cmpi slt, %i, %k{} : i32;
    %other = arith.cmpi ne, %i, %a : i32; %go = arith.andi %in, %other : i1;
    scf.condition(%go) %i : i32; }} do {{; ^bb0(%j: i32):; %next = arith.addi %j, %k1 : i32;
    scf.yield %next : i32; }}; return %r : i32"""


@pytest.mark.parametrize(("count", "verdict"), [(300, "proved"), (301, "refuted")])
def test_a_constant_count_with_an_early_exit_is_followed_to_its_end(count, verdict):
    assert outcome("%a: i32", SEARCH.format(300), SEARCH.format(count)).verdict == verdict


def test_samples_reach_the_upper_half_of_a_narrow_bound():
    loop = """%zero = arith.constant 0 : i8; %one = arith.constant 1 : i8;
        %r = scf.for {} %i = %zero to %n step %one iter_args(%s = %k0) -> i32 : i8 {{;
        scf.yield %k1 : i32; }}; return %r : i32"""
    assert outcome("%n: i8", loop.format("unsigned"), loop.format("")).verdict == "refuted"


@pytest.mark.parametrize("entries", ["^test, ^other", "^other, ^test"])
def test_a_second_entry_into_a_loop_repeats_no_state(entries):
    target = f"""cf.cond_br %p, {entries}; ^test:; cf.cond_br %q, ^out, ^other;
        ^other:; cf.br ^test; ^out:; return %a : i32"""
    arguments = "%p: i1, %q: i1, %a: i32"
    assert outcome(arguments, 'cf.assert %q, "ends"; return %a : i32', target).verdict == "proved"
    assert "never ends" in outcome(arguments, "return %a : i32", target).reason


def test_samples_reach_trip_33_in_a_nest_over_dynamic_rows():
    nest = """scf.for %i = %c0 to %n step %c1 {{; scf.for %j = %c0 to %l step %c1 {{;
        %v = memref.load %m[%i, %j] : M; %late = arith.cmpi eq, {}, %c32 : index;
        %w = arith.select %late, {}, %v : i32; memref.store %w, %o[%j, %i] : M; }}; }}"""
    arguments = "%m: memref<?x?xi32>, %o: memref<?x?xi32>, %n: index, %l: index"
    right, wrong = (nest.format("%j", value) for value in ("%v", "%k7"))
    assert outcome(arguments, right, wrong, timeout=60).verdict == "refuted"
