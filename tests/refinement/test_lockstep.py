"""Kernels with long loops, which are proved trip by trip where they keep in step."""

import pytest
from support.kernel_pairs import bound, dispatch, kernel, outcome

import verify.refinement.lockstep

ROW = "memref<64xi32>"
BINDINGS = f"%a = {bound(0, ROW)}; %o = {bound(1, ROW)}"


def looped(body, before="", after="", limits="%c0 to %c64 step %c1"):
    text = f"{BINDINGS}; {before}; scf.for %i = {limits} {{; {body}; }}; {after}"
    return dispatch(text.replace("ROW", ROW), size="1, 1, 1", count=1)


LOAD, STORE = "%v = memref.load %a[%i] : ROW", "memref.store %w, %o[%i] : ROW"
DOUBLE = f"{LOAD}; %w = arith.addi %v, %v : i32; {STORE}"
CLEAR = "%t = memref.alloca() : memref<i32>; memref.store %k0, %t[] : memref<i32>"
ADD = f"{LOAD}; %w = arith.addi %s, %v : i32; memref.store %w, %t[] : memref<i32>"
SUM = f"%s = memref.load %t[] : memref<i32>; {ADD}"
SHOW = "%r = memref.load %t[] : memref<i32>; memref.store %r, %o[%c0] : ROW"


def carried(start, keep="%w"):
    loop = f"%r = scf.for %i = %c0 to %c64 step %c1 iter_args(%s = {start}) -> i32"
    body = f"{LOAD}; %w = arith.addi %s, %v : i32; scf.yield {keep} : i32"
    text = f"{BINDINGS}; {loop} {{; {body}; }}; memref.store %r, %o[%c0] : ROW"
    return dispatch(text.replace("ROW", ROW), size="1, 1, 1", count=1)


def test_any_number_of_trips_is_proved():
    count = "%p = memref.load %a[%c0] : ROW; %n = arith.index_cast %p : i32 to index"
    shifted = f"{LOAD}; %w = arith.shli %v, %k1 : i32; {STORE}"
    sides = (looped(body, count, limits="%c0 to %n step %c1") for body in (DOUBLE, shifted))
    assert outcome(*sides).verdict == "proved"


@pytest.mark.parametrize("side", [looped(SUM, CLEAR, SHOW), carried("%k0")])
def test_loops_in_step_are_not_unrolled(side, monkeypatch):
    monkeypatch.setattr(verify.refinement.lockstep, "approximates", None)  # Unrolling asks it.
    assert outcome(side, side).verdict == "proved"


LATE = "%l = arith.cmpi eq, %i, %c41 : index; %w = arith.select %l, %v, %d : i32"
WRONG = {
    "in one trip": (
        looped(DOUBLE),
        looped(f"{LOAD}; %d = arith.addi %v, %v : i32; {LATE}; {STORE}"),
    ),
    "one trip less": (looped(DOUBLE), looped(DOUBLE, limits="%c0 to %c63 step %c1")),
    "a longer step": (looped(DOUBLE), looped(DOUBLE, limits="%c0 to %c64 step %c2")),
    "after the first trip": (
        looped(SUM, CLEAR, SHOW),
        looped(ADD.replace("%s", "%k0"), CLEAR, SHOW),
    ),
    "before the loop": (looped(SUM, CLEAR, SHOW), looped(SUM, CLEAR.replace("%k0", "%k1"), SHOW)),
    "after the loop": (looped(SUM, CLEAR, SHOW), looped(SUM, CLEAR)),
    "in memory that the loop first writes": (
        looped(f"{LOAD}; memref.store %v, %t[] : memref<i32>", CLEAR.split(";")[0], SHOW),
        looped("memref.store %k0, %t[] : memref<i32>", CLEAR.split(";")[0], SHOW),
    ),
    "in what is carried in": (carried("%k0"), carried("%k1")),
    "in what is carried on": (carried("%k0"), carried("%k0", keep="%v")),
    "out of bounds": (
        looped(DOUBLE),
        looped(f"{DOUBLE}; %j = arith.addi %i, %c1 : index; %u = memref.load %a[%j] : ROW"),
    ),
}


@pytest.mark.parametrize("name", WRONG)
def test_a_wrong_loop_is_refuted(name):
    assert outcome(*WRONG[name]).verdict == "refuted"


def test_loops_that_are_out_of_step_are_unrolled():
    assert outcome(looped(SUM, CLEAR, SHOW), carried("%k0")).verdict == "proved"


def test_a_source_that_always_overruns_is_vacuous():
    overruns = looped(DOUBLE, limits="%c0 to %c65 step %c1")
    assert outcome(overruns, overruns).verdict == "vacuous"


ALWAYS_UNDEFINED = {
    "in a middle trip": looped(
        f"%d = arith.subi %i, %c41 : index; %q = arith.divui %i, %d : index; {DOUBLE}"
    ),
    "by what an earlier trip left": looped(
        f"%s = memref.load %t[] : memref<i32>; %q = arith.divui %k1, %s : i32; {ADD}".replace(
            "addi %s, %v", "andi %k0, %v"
        ),
        CLEAR.replace("%k0", "%k1"),
        SHOW,
    ),
    "by what is carried out": carried("%k0", keep="%s").replace(
        "memref.store %r", "%q = arith.divui %r, %r : i32\nmemref.store %q"
    ),
}


@pytest.mark.parametrize("name", ALWAYS_UNDEFINED)
def test_a_source_that_is_always_undefined_is_vacuous(name):
    assert outcome(ALWAYS_UNDEFINED[name], ALWAYS_UNDEFINED[name]).verdict == "vacuous"


@pytest.mark.parametrize(
    "use",
    [
        "%w = arith.divui %k1, %v : i32",
        "%j = arith.index_cast %v : i32 to index; %w = memref.load %a[%j] : ROW",
    ],
)
def test_an_input_may_decide_whether_a_trip_is_defined(use, monkeypatch):
    monkeypatch.setattr(verify.refinement.lockstep, "approximates", None)
    side = looped(f"{LOAD}; {use}; {STORE}")
    assert outcome(side, side).verdict == "proved"


def test_what_was_written_before_a_loop_is_compared_in_its_own_buffer():
    def clears(name):
        fill = f"linalg.fill ins(%k0 : i32) outs({name} : M)"
        return kernel(f"{fill}; scf.for %i = %c0 to %c64 step %c1 {{; }}", size="1, 1, 1")

    assert outcome(clears("%a"), clears("%o")).verdict == "refuted"


def on_tensors(combine, output, element, index):
    """An output is no memory, so a summary of the loop would not see it change."""
    maps = f"[affine_map<(d0) -> (d0)>, affine_map<(d0) -> ({element})>]"
    kind = "parallel" if element else "reduction"
    body = f"""%v = memref.load %a[%c0] : M
      %t = tensor.splat %v : tensor<20xi32>
      %z = tensor.splat %v : {output}
      %r = linalg.generic {{indexing_maps = {maps}, iterator_types = ["{kind}"]}}
          ins(%t : tensor<20xi32>) outs(%z : {output}) {{
      ^bb0(%x: i32, %y: i32):
        %w = {combine} : i32
        linalg.yield %w : i32
      }} -> {output}
      %e = tensor.extract %r[{index}] : {output}
      memref.store %e, %o[%c0] : M"""
    return kernel(body, size="1, 1, 1")


@pytest.mark.parametrize("output", [("tensor<20xi32>", "d0", "%c3"), ("tensor<i32>", "", "")])
@pytest.mark.parametrize(
    ("combine", "verdict"),
    [
        ("arith.addi %y, %x", "proved"),
        ("arith.muli %x, %y", "refuted"),
        ("arith.subi %x, %y", "refuted"),
    ],
)
def test_a_loop_into_a_tensor_is_compared(output, combine, verdict):
    sides = (on_tensors(each, *output) for each in ("arith.addi %x, %y", combine))
    assert outcome(*sides).verdict == verdict


def test_one_trip_of_a_reduction_into_a_tensor_is_not_all():
    output = "tensor<i32>", "", ""
    sides = (on_tensors(each, *output) for each in ("arith.addi %x, %y", "arith.addi %x, %x"))
    assert outcome(*sides).verdict == "refuted"


FLOATS = (
    "%p = memref.load %a[%c0] : ROW; %x = arith.bitcast %p : i32 to f32;"
    "%q = memref.load %a[%c1] : ROW; %y = arith.bitcast %q : i32 to f32"
)
LARGE = "tensor<2000xf32>"
AS_BITS = "%w = arith.bitcast %e : f32 to i32"
CHOSEN = {
    "unwritten memory": (
        "%u = spirv.Variable : !spirv.ptr<i32, Function>",
        '%w = spirv.Load "Function" %u : i32',
    ),
    "a zero": ("%e = arith.maxnumf %x, %y : f32", AS_BITS),
    "an element": (
        f"%s = tensor.splat %x : {LARGE}; %t = tensor.splat %y : {LARGE};"
        f"%m = arith.maxnumf %s, %t : {LARGE}",
        f"%e = tensor.extract %m[%c0] : {LARGE}; {AS_BITS}",
    ),
}


@pytest.mark.parametrize("name", CHOSEN)
def test_a_choice_before_a_loop_serves_every_trip(name):
    (choose, use), limits = CHOSEN[name], "%c0 to %c17 step %c1"
    once = looped(f"{use}; {STORE}", f"{FLOATS}; {choose}", limits=limits)
    each_trip = looped(f"{choose}; {use}; {STORE}", FLOATS, limits=limits)
    assert outcome(once, each_trip).verdict == "refuted"
    assert outcome(once, once).verdict == "proved"


def shader(limit=64, step=1, test="SLessThan", combine="IAdd"):
    buffer = "!spirv.ptr<!spirv.struct<(!spirv.rtarray<i32, stride=4> [0])>, StorageBuffer>"
    element = f"{buffer}, i32, i32 -> !spirv.ptr<i32, StorageBuffer>"
    return f"""spirv.module Logical GLSL450 {{
      spirv.GlobalVariable @a bind(0, 0) : {buffer}
      spirv.GlobalVariable @o bind(0, 1) : {buffer}
      spirv.func @f() "None" {{
        %zero = spirv.Constant 0 : i32
        %step = spirv.Constant {step} : i32
        %limit = spirv.Constant {limit} : i32
        %a = spirv.mlir.addressof @a : {buffer}
        %o = spirv.mlir.addressof @o : {buffer}
        spirv.mlir.loop {{
          spirv.Branch ^bb1(%zero : i32)
        ^bb1(%i: i32):
          %more = spirv.{test} %i, %limit : i32
          spirv.BranchConditional %more, ^bb2, ^bb3
        ^bb2:
          %from = spirv.AccessChain %a[%zero, %i] : {element}
          %to = spirv.AccessChain %o[%zero, %i] : {element}
          %v = spirv.Load "StorageBuffer" %from : i32
          %w = spirv.{combine} %v, %v : i32
          spirv.Store "StorageBuffer" %to, %w : i32
          %next = spirv.IAdd %i, %step : i32
          spirv.Branch ^bb1(%next : i32)
        ^bb3:
          spirv.mlir.merge
        }}
        spirv.Return
      }}
      spirv.EntryPoint "GLCompute" @f
      spirv.ExecutionMode @f "LocalSize", 1, 1, 1
    }}"""


def test_a_shader_keeps_in_step(monkeypatch):
    monkeypatch.setattr(verify.refinement.lockstep, "approximates", None)
    assert outcome(looped(DOUBLE), shader()).verdict == "proved"


@pytest.mark.parametrize(
    "fault",
    [{"limit": 63}, {"step": 2}, {"step": 0}, {"test": "SLessThanEqual"}, {"combine": "IMul"}],
)
def test_a_wrong_shader_is_refuted(fault):
    assert outcome(looped(DOUBLE), shader(**fault)).verdict == "refuted"
