"""The built-in rewriter on branches, loops and buffers."""

import subprocess

import numpy as np
import pytest
from oracles.comparison import LAVAPIPE, survey
from oracles.trials import Trial
from support.helpers import decide, first_function, installed, mlir_opt
from support.loops_and_buffers import BYTES, PROGRAMS, atomic, function, swap

import verify
from verify.dialects.table import standard_table
from verify.tools.spirv_val.validation import examine


@pytest.mark.parametrize("source", PROGRAMS.values(), ids=PROGRAMS.keys())
def test_it_is_proved(source):
    outcome = decide(source, verify.lower(source), timeout=120, minimal=False, spirv=True)
    assert (outcome.verdict, outcome.reason) == ("proved", "")


def test_mlir_and_spirv_val_accept_them_all():
    installed("spirv-val", "apt-get install spirv-tools")
    texts = list(map(verify.lower, PROGRAMS.values()))
    command = [mlir_opt(22), "--split-input-file"]
    done = subprocess.run(command, input="// -----\n".join(texts), capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    functions = [(placed, placed.target_env) for placed in map(first_function, texts)]
    objections = dict(zip(PROGRAMS, examine(functions, standard_table(), 22), strict=True))
    assert {name: why for name, why in objections.items() if why} == {}


def in_block(array):
    return f"!spirv.struct<({array} [0])>, StorageBuffer"


@pytest.mark.parametrize(
    ("buffer", "target", "pointee"),
    [
        ("2x3xf32", "shader", in_block("!spirv.array<6 x f32, stride=4>")),
        ("i32", "shader", in_block("!spirv.array<1 x i32, stride=4>")),
        ("?x3xi32", "shader", in_block("!spirv.rtarray<i32, stride=4>")),
        ("5xi8", "shader-full", in_block("!spirv.array<2 x i32, stride=4>")),
        ("5xi1", BYTES, in_block("!spirv.array<5 x i8, stride=1>")),
        ("3xf16", "shader", in_block("!spirv.array<2 x i32, stride=4>")),
        ("3xi4, strided<[3], offset: 2>", "shader", in_block("!spirv.array<2 x i32, stride=4>")),
        ("2xvector<3xf32>", "shader", in_block("!spirv.array<2 x vector<3xf32>, stride=12>")),
        ("4xi32, 3", "shader", "!spirv.struct<(!spirv.array<4 x i32>)>, Workgroup"),
        ("5xi8", "kernel", "!spirv.array<5 x i8>, CrossWorkgroup"),
        ("?xf64", "kernel", "f64, CrossWorkgroup"),
    ],
)
def test_the_type_of_a_buffer(buffer, target, pointee):
    lowered = first_function(verify.lower(function(f"(%m: memref<{buffer}>)", "return", target)))
    assert str(lowered.function.arguments[0].type) == f"!spirv.ptr<{pointee}>"


def test_a_half_is_rounded_as_numpy_rounds_it():
    """The checker takes no argument that an f16 cannot hold, so this is a run of the target."""
    target = verify.lower(swap("memref<2xf16>", "f16", index="%c0"))
    for x in (
        2.0**-25,
        1.5 * 2.0**-24,
        2.0**-14 - 2.0**-25,
        1 + 2.0**-11,
        1 + 3 * 2.0**-11,
        -65519.0,
        65520.0,
        1e30,
    ):
        with np.errstate(over="ignore"):
            bits = int(np.float16(x).view(np.uint16))
        assert verify.run(target, [[0], 0, x])[-1] == [bits]


NESTED = "scf.if %c {\n" * 50 + "}\n" * 50 + "return"
UNDEFINED = """%r = scf.for %i = %c0 to %c2 step %c1 iter_args(%s = %a) -> i32 {
  %t = arith.maxsi %s, %a : i32
  %u = spirv.Undef : i32
  scf.yield %u : i32
}
return %r : i32"""
TWO = "(%c: i1, %a: memref<2xi32>, %b: memref<2xi32>)"


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        (swap("memref<4xi32, strided<[?]>>", "i32"), "cannot carry the strides"),
        (swap("memref<4xi7>", "i7"), "no agreed layout"),
        (swap("memref<4xi8, 6>", "i8"), "needs atomics"),
        (swap("memref<4xi32, 4>", "i32"), "memory space 4"),
        (swap("memref<2147483648xi32>", "i32"), "no array is as long"),
        (swap("memref<?xvector<4xi8>>", "vector<4xi8>"), "cannot count the scalars"),
        (atomic("addi", "i64", "shader-full"), "lacks Int64Atomics"),
        (atomic("muli", "i32", first="%y = spirv.IAdd %x, %x : i32"), "may give poison"),
        (function(TWO, "%m = arith.select %c, %a, %b : memref<2xi32>\nreturn"), "as a value"),
        (function(TWO, "memref.dealloc %a : memref<2xi32>\nreturn"), "free an argument"),
        (function(f"{TWO} -> memref<2xi32>", "return %a : memref<2xi32>"), "return a memref"),
        (
            function(
                "(%m: memref<?xi8>) -> index",
                "%n = memref.dim %m, %c0 : memref<?xi8>\nreturn %n : index",
            ),
            "does not carry the size",
        ),
        (
            function("(%n: index)", "%m = memref.alloca(%n) : memref<?xi8>\nreturn"),
            "constant sizes",
        ),
        (function("(%c: i1)", NESTED), "nest more than 48"),
        (function("(%a: i32) -> i32", UNDEFINED), "undefined value"),
        (function("()", "cf.br ^again\n^again:\ncf.br ^again"), "no path leads out"),
    ],
)
def test_it_declines_with_a_reason(source, reason):
    with pytest.raises(verify.Declined, match=reason):
        verify.lower(source)


def test_a_device_runs_them_as_the_model_does():
    """So what is proved of a lowering holds of a real run. Vulkan has no PtrAccessChain."""
    installed("mlir-translate-22")
    targets = [text for text in map(verify.lower, PROGRAMS.values()) if "PtrAccess" not in text]
    trials = [
        Trial("spirv.Return", first_function(x), index_width=32, is_implicit=True) for x in targets
    ]
    record = survey(trials, standard_table(), 32)["spirv.Return"]
    assert (record.disagreements, record.not_run) == ([], [])
    assert record.lanes[LAVAPIPE] >= 32 * len(trials)
