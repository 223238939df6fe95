"""What is said of loops: `proved` only if the bound covers every input, and samples past it."""

import pytest
from support.buffer_pairs import function, outcome
from support.helpers import decide

N = "%n: i32, %a: i32"


def summing(upper="%n", term="%i", *, lower="%k0", step="%k1", before="", inside=""):
    return f"""{before};
        %r = scf.for %i = {lower} to {upper} step {step} iter_args(%s = %a) -> i32 : i32 {{;
        {inside}; %t = arith.addi %s, {term} : i32; scf.yield %t : i32; }}; return %r : i32"""


def wrong_in_trip(trip, **loop):
    inside = f"%e = arith.cmpi eq, %i, %k{trip} : i32; %w = arith.select %e, %k7, %i : i32"
    return summing(term="%w", inside=inside, **loop)


def branching(test="slt", following="%j = arith.addi %i, %k1 : i32", before=""):
    return f"""{before}; cf.br ^head(%k0, %a : i32, i32); ^head(%i: i32, %s: i32):;
        %go = arith.cmpi {test}, %i, %n : i32; cf.cond_br %go, ^body, ^out;
        ^body:; %t = arith.addi %s, %i : i32; {following}; cf.br ^head(%j, %t : i32, i32);
        ^out:; return %s : i32"""


def nest(depth, term="%i0", inside="", upper="%n"):
    opening = "".join(
        f"%r{d} = scf.for %i{d} = %k0 to {upper.format(d)} step %k1 "
        f"iter_args(%s{d} = {f'%s{d - 1}' if d else '%a'}) -> i32 : i32 {{;"
        for d in range(depth)
    )
    closing = "".join(f"scf.yield %r{d + 1} : i32; }};" for d in reversed(range(depth)))
    body = f"{inside}; %r{depth} = arith.addi %s{depth - 1}, {term} : i32;"
    return f"{opening} {body} {closing} return %r0 : i32"


def said(found):
    return found.verdict, found.bound.get("trips")


@pytest.mark.parametrize("unroll", [1, 8, 20])
def test_a_loop_that_can_go_on_is_tested_with_its_bound(unroll):
    found = outcome(N, summing(), branching(), unroll=unroll)
    assert (found.verdict, found.bound) == ("tested", {"trips": unroll})


@pytest.mark.parametrize(
    "loop",
    [
        {"upper": "%k500"},
        {"upper": "%u", "before": "%u = arith.andi %n, %k31 : i32"},
        {"upper": "%u", "before": "%u = arith.minsi %n, %k20 : i32"},
        {"upper": "%u", "lower": "%n", "step": "%k4", "before": "%u = arith.addi %n, %k50 : i32"},
        {
            "upper": "%k512",
            "lower": "%l",
            "step": "%k64",
            "before": "%l = arith.andi %n, %k63 : i32",
        },
        {"before": '%ok = arith.cmpi ult, %n, %k30 : i32; cf.assert %ok, "short"'},
    ],
)
def test_a_loop_that_must_end_is_proved(loop):
    assert said(outcome(N, summing(**loop), summing(**loop))) == ("proved", None)


def test_a_constant_count_under_a_branch_unrolls_in_full():
    loop = summing("%k100").replace("return", "scf.yield")
    text = f"""%p = arith.cmpi slt, %n, %a : i32; %x = scf.if %p -> i32 {{; {loop};
        }} else {{; scf.yield %a : i32; }}; return %x : i32"""
    closed = """%p = arith.cmpi slt, %n, %a : i32; %t = arith.addi %a, %k4950 : i32;
        %x = arith.select %p, %t, %a : i32; return %x : i32"""
    assert said(outcome(N, text, closed)) == ("proved", None)


@pytest.mark.parametrize(("size", "bound"), [("40", None), ("?", 8)])
def test_a_buffer_bounds_a_loop(size, bound):
    loop = "scf.for %i = %c0 to %n step %c1 {; memref.store %k1, %m[%i] : M; }"
    assert outcome(f"%m: memref<{size}xi32>, %n: index", loop, loop).bound.get("trips") == bound


def test_undefined_behaviour_in_the_noise_after_a_cut_bounds_nothing():
    """A run that is cut off comes out with a sum of 8, which would fail the assertion."""
    after = '%ok = arith.cmpi eq, %r, %n : i32; cf.assert %ok, "counted"; return'
    loop = summing(term="%k1").replace("%s = %a", "%s = %k0").replace("return", after)
    assert said(outcome(N, loop, loop)) == ("tested", 8)


@pytest.mark.parametrize("trip", [0, 8, 9, 32, 64, 128, 256])
def test_samples_find_a_fault_past_the_bound(trip):
    assert outcome(N, summing(), wrong_in_trip(trip)).verdict == "refuted"


@pytest.mark.parametrize("minimal", [False, True])
@pytest.mark.parametrize("step", [1, 4, 64])
def test_samples_reach_trip_33_whatever_the_step(step, minimal):
    loop = {"step": f"%k{step}"}
    found = outcome(N, summing(**loop), wrong_in_trip(32 * step, **loop), minimal=minimal)
    assert found.verdict == "refuted"


def test_samples_find_a_fault_that_only_one_count_shows():
    wrong = "%e = arith.cmpi eq, %n, %k45 : i32; %x = arith.select %e, %a, %r : i32; return %x"
    assert outcome(N, summing(), summing().replace("return %r", wrong)).verdict == "refuted"


def test_samples_keep_a_long_loop_inside_its_dynamic_buffers():
    loop = """scf.for %i = %l to %n step %s {{; %v = memref.load %m[%i] : M; {};
        memref.store %v, %o[%j] : M; }}"""
    arguments = "%m: memref<?xi32>, %o: memref<?xi32>, %l: index, %n: index, %s: index"
    right, wrong = (
        loop.format(f"%j = arith.{x} : index") for x in ("addi %i, %c0", "andi %i, %c63")
    )
    assert outcome(arguments, right, wrong).verdict == "refuted"


@pytest.mark.parametrize("upper", ["%n", "%n{}"])
@pytest.mark.parametrize("counter", ["%i0", "%i1"])
def test_samples_reach_trip_33_in_a_nest(counter, upper):
    wrong = nest(2, "%u", f"%u = arith.andi {counter}, %k31 : i32", upper)
    found = outcome(f"{N}, %n0: i32, %n1: i32", nest(2, counter, upper=upper), wrong)
    assert found.verdict == "refuted"


def test_a_loop_that_no_input_ends_within_the_bound_is_still_sampled():
    loop = {"upper": "%u", "before": "%v = arith.maxsi %n, %k0 : i32; %u = arith.ori %v, %a : i32"}
    loop["before"] += '; %ok = arith.cmpi sgt, %u, %k20 : i32; cf.assert %ok, "long"'
    assert said(outcome(N, summing(**loop), summing(**loop))) == ("tested", 8)
    assert outcome(N, summing(**loop), wrong_in_trip(3, **loop)).verdict == "refuted"


SHORT = '%ok = arith.cmpi ult, %n, %k4 : i32; cf.assert %ok, "short"'


def spinning(step, mask):
    return f"""cf.br ^head(%k0 : i32); ^head(%i: i32):; %go = arith.cmpi ne, %i, %n : i32;
        %j = arith.addi %i, %k{step} : i32; %l = arith.andi %j, %k{mask} : i32;
        cf.cond_br %go, ^head(%l : i32), ^out; ^out:; return %a : i32"""


@pytest.mark.parametrize(("step", "mask"), [(0, 7), (2, 7), (2, 255)])
def test_a_target_whose_state_repeats_is_refuted(step, mask):
    found = outcome(N, f"{SHORT}; return %a : i32", spinning(step, mask))
    assert found.verdict == "refuted" and "never ends" in found.reason


def test_a_target_that_merely_outlasts_the_bound_is_not_refuted_and_not_proved():
    found = outcome(N, f"{SHORT}; return %a : i32", spinning(2, 2**31 - 1))
    assert said(found) == ("tested", 8) and "the target may go on" in found.reason


def test_a_state_does_not_repeat_while_memory_changes():
    counting = """%m = memref.alloca() : memref<i32>; memref.store %k0, %m[] : memref<i32>;
        cf.br ^head; ^head:; %i = memref.load %m[] : memref<i32>;
        %j = arith.addi %i, %k1 : i32; memref.store %j, %m[] : memref<i32>;
        %go = arith.cmpi slt, %i, %n : i32; cf.cond_br %go, ^head, ^out; ^out:; return %a : i32"""
    assert said(outcome(N, "return %a : i32", counting)) == ("tested", 8)


def test_a_target_may_make_more_trips_than_its_source():
    small = "%u = arith.andi %n, %k7 : i32"
    coalesced = summing("%v", "%k1", before=f"{small}; %v = arith.muli %u, %u : i32")
    source = f"{small}; {nest(2, '%k1', upper='%u')}"
    assert said(outcome(N, source, coalesced)) == ("proved", None)


def test_a_source_that_never_ends_proves_nothing():
    endless = "cf.br ^head; ^head:; cf.br ^head; ^out:; return %a : i32"
    assert outcome(N, endless, "return %n : i32").unsupported == ("a loop that never ends",)
    assert outcome(N, "return %n : i32", endless).verdict == "refuted"


@pytest.mark.parametrize(
    ("text", "limit"),
    [
        (summing("%k1000000000"), "a loop of over 4,096 trips"),
        (nest(3, upper="%k1000"), "over 16,384 trips in all"),
        (nest(12), "over 1,000 trips that depend on the inputs"),
    ],
)
def test_a_limit_is_named(text, limit):
    assert outcome(N, text, text).unsupported == (limit,)


def test_a_deep_nest_gets_a_lower_bound():
    assert said(outcome(N, nest(4), nest(4), minimal=False)) == ("tested", 4)


@pytest.mark.parametrize(
    ("loop", "verdict"),
    [
        ({"step": "%k0"}, "vacuous"),
        ({"lower": "%k2147483646", "upper": "%k2147483647", "step": "%k2"}, "vacuous"),
        ({"lower": "%k2147483645", "upper": "%k2147483647", "step": "%k2"}, "refuted"),
        ({"upper": "%p", "before": "%p = ub.poison : i32"}, "vacuous"),
    ],
)
def test_a_for_loop_has_undefined_behaviour(loop, verdict):
    assert outcome(N, summing(**loop), "return %a : i32").verdict == verdict


def test_a_cast_back_after_a_loop_sees_the_trip_that_left_it():
    target = """cf.br ^head(%k0 : i32); ^head(%i: i32):;
        %x = builtin.unrealized_conversion_cast %i : i32 to ui32;
        %j = arith.addi %i, %k1 : i32; %go = arith.cmpi ne, %i, %n : i32;
        cf.cond_br %go, ^head(%j : i32), ^out;
        ^out:; %y = builtin.unrealized_conversion_cast %x : ui32 to i32; return %y : i32"""
    assert outcome(N, f"{SHORT}; return %n : i32", target).verdict == "proved"


def test_a_return_from_inside_a_loop_leaves_the_function():
    target = """spirv.func @f(%n: i32, %a: i32) -> i32 "None" {
        %k0 = spirv.Constant 0 : i32
        %k1 = spirv.Constant 1 : i32
        %k4 = spirv.Constant 4 : i32
        spirv.mlir.loop { spirv.Branch ^head(%k0 : i32)
        ^head(%i: i32): %go = spirv.SLessThan %i, %k4 : i32
          spirv.BranchConditional %go, ^body, ^out
        ^body: %found = spirv.IEqual %i, %n : i32
          spirv.mlir.selection { spirv.BranchConditional %found, ^yes, ^no
          ^yes: spirv.ReturnValue %i : i32
          ^no: spirv.mlir.merge }
          %j = spirv.IAdd %i, %k1 : i32
          spirv.Branch ^head(%j : i32)
        ^out: spirv.mlir.merge }
        spirv.ReturnValue %a : i32 }"""
    source = "%in = arith.cmpi ult, %n, %k4 : i32; %r = arith.select %in, %n, %a : i32;"
    source = function(N, f"{source} return %r : i32")
    assert decide(source, target).verdict == "proved"
    assert decide(source, target.replace("Constant 4", "Constant 5")).verdict == "refuted"
    unreachable = target.replace("spirv.ReturnValue %i : i32", "spirv.Unreachable")
    assert "unreachable" in decide(source, unreachable).reason


def test_tensors_and_buffers_merge():
    for type in ("tensor<?xi32>", "memref<?xi32>"):
        arguments = f"%x: {type}, %y: {type}, %p: i1"
        read = f"%v = {'tensor.extract' if 'tensor' in type else 'memref.load'} {{}}[%c0] : M"
        late = f"""%z = scf.if %p -> M {{; scf.yield %x : M; }} else {{; scf.yield %y : M; }};
            {read.format("%z")}; return %v : i32"""
        early = f"""cf.cond_br %p, ^a(%x : M), ^b; ^b:; cf.br ^a(%y : M); ^a(%z: M):;
            {read.format("%z")}; return %v : i32"""
        assert outcome(arguments, late, early).verdict == "proved"
        assert (
            outcome(arguments, late, f"{read.format('%x')}; return %v : i32").verdict == "refuted"
        )


def test_forall_fills_its_shared_output():
    loop = """%r = scf.forall (%i) in (%c{}) shared_outs(%o = %t) -> M {{;
        %e = tensor.extract_slice %u[%i] [1] [1] : M to tensor<1xi32>; scf.forall.in_parallel {{;
        tensor.parallel_insert_slice %e into %o[%i] [1] [1] : tensor<1xi32> into M; }}; }};
        return %r : M"""
    arguments = "%t: tensor<3xi32>, %u: tensor<3xi32>"
    verdicts = [outcome(arguments, loop.format(n), "return %u : M").verdict for n in (3, 2)]
    assert verdicts == ["proved", "refuted"]


def unrolled_twice(remainder):
    """Sums floats in pairs, and then what is left from `remainder` on."""
    add = "%v{0} = memref.load %m[{1}] : M; %t{0} = arith.addf {2}, %v{0} : f32".format
    return f"""%p = arith.maxsi %n, %c0 : index; %odd = arith.remsi %p, %c2 : index;
        %even = arith.subi %p, %odd : index; %late = arith.maxsi %even, %c5 : index;
        %x = scf.for %i = %c0 to %even step %c2 iter_args(%s = %a) -> f32 {{;
        %j = arith.addi %i, %c1 : index; {add(0, "%i", "%s")}; {add(1, "%j", "%t0")};
        scf.yield %t1 : f32; }};
        %r = scf.for %i = {remainder} to %p step %c1 iter_args(%s = %x) -> f32 {{;
        {add(2, "%i", "%s")}; scf.yield %t2 : f32; }}; return %r : f32"""


@pytest.mark.parametrize(
    ("size", "remainder", "expected"),
    [
        ("?", "%even", ("tested", 8)),
        ("12", "%even", ("proved", None)),
        ("12", "%late", ("refuted", None)),
    ],
)
def test_other_trips_in_the_target_are_decided_by_cases(size, remainder, expected, monkeypatch):
    monkeypatch.setattr("verify.refinement.trial._FEW_QUESTIONS", -1)
    source = """%r = scf.for %i = %c0 to %n step %c1 iter_args(%s = %a) -> f32 {;
        %v = memref.load %m[%i] : M; %t = arith.addf %s, %v : f32; scf.yield %t : f32; };
        return %r : f32"""
    arguments = f"%m: memref<{size}xf32>, %n: index, %a: f32"
    assert said(outcome(arguments, source, unrolled_twice(remainder), minimal=False)) == expected


@pytest.mark.parametrize("count", [-12345, 0, 3, 8, 21])
def test_no_case_is_left_out(count, monkeypatch):
    """The fault needs one count and one value, so no sample shows it."""
    monkeypatch.setattr("verify.refinement.trial._FEW_QUESTIONS", -1)
    wrong = f"""%count = arith.constant {count} : i32; %e = arith.cmpi eq, %n, %count : i32;
        %f = arith.cmpi eq, %a, %k987654 : i32; %g = arith.andi %e, %f : i1;
        %x = arith.select %g, %k1, %r : i32; return %x"""
    loop = summing(step="%k3")
    assert outcome(N, loop, loop.replace("return %r", wrong)).verdict == "refuted"
