"""The built-in rewriter on branches, loops and buffers."""

import subprocess

import numpy as np
import pytest
from oracles.comparison import LAVAPIPE, survey
from oracles.trials import Trial
from support.helpers import decide, first_function, installed, mlir_opt

import verify
from strategies.environments import target_env
from verify.dialects.table import standard_table
from verify.tools.spirv_val.validation import examine

BYTES = target_env("shader").replace(
    "[Shader], []",
    "[Shader, StorageBuffer8BitAccess, StorageBuffer16BitAccess], [SPV_KHR_8bit_storage]",
)
LONG_ATOMICS = target_env("shader").replace("[Shader]", "[Shader, Int64, Int64Atomics]")
CONSTANTS = "".join(f"%c{n} = arith.constant {n} : index\n" for n in range(4))


def function(signature, body, target="shader", beside=""):
    attributes = f"attributes {{spirv.target_env = {target_env(target)}}}"
    return f"module {attributes} {{\nfunc.func @f{signature} {{\n{CONSTANTS}{body}\n}}\n{beside}}}"


def swap(buffer, element, target="shader", index="%i"):
    body = f"""%r = memref.load %m[{index}] : {buffer}
        memref.store %x, %m[{index}] : {buffer}
        return %r : {element}"""
    return function(f"(%m: {buffer}, %i: index, %x: {element}) -> {element}", body, target)


def atomic(kind, element, target="shader", first=""):
    buffer = f"memref<4x{element}>"
    body = f"""{first or f"%y = arith.select %c, %x, %x : {element}"}
        %r = memref.atomic_rmw {kind} %y, %m[%c1] : ({element}, {buffer}) -> {element}
        return %r : {element}"""
    return function(f"(%m: {buffer}, %c: i1, %x: {element}) -> {element}", body, target)


def counting(keyword, type, start):
    body = f"""%lower = arith.constant {start} : {type}
        %three = arith.constant 3 : {type}
        %one = arith.constant 1 : {type}
        %upper = arith.addi %lower, %three : {type}
        %r = scf.for {keyword} %i = %lower to %upper step %one
            iter_args(%s = %a) -> {type} : {type} {{
          %t = arith.addi %s, %i : {type}
          scf.yield %t : {type}
        }}
        return %r : {type}"""
    return function(f"(%a: {type}) -> {type}", body)


EARLY_RETURN = """func.func private @g(%c: i1, %a: i32) -> i32 {
  cf.cond_br %c, ^early, ^late
^early:
  return %a : i32
^late:
  %b = arith.muli %a, %a : i32
  return %b : i32
}
"""

PROGRAMS = {
    "a loop without a trip gives its initial value": function(
        "(%a: i32) -> i32",
        """%r = scf.for %i = %c1 to %c1 step %c1 iter_args(%s = %a) -> i32 {
          %t = arith.addi %s, %s : i32
          scf.yield %t : i32
        }
        return %r : i32""",
    ),
    "an unsigned counter crosses the sign bit": counting("unsigned", "i32", 2**31 - 2),
    "a narrow unsigned counter does": counting("unsigned", "i8", 126),
    "a narrow signed counter crosses zero": counting("", "i8", -2),
    "what an arm made is made again after it": function(
        "(%c: i1, %t: tensor<2xi32>, %v: vector<5xi32>) -> i32",
        """%r = scf.if %c -> vector<5xi32> {
          %seven = arith.constant 7 : i32
          %u = arith.addi %t, %t : tensor<2xi32>
          %w = vector.insert %seven, %v[0] : i32 into vector<5xi32>
          scf.yield %w : vector<5xi32>
        } else {
          scf.yield %v : vector<5xi32>
        }
        %again = arith.constant 7 : i32
        %u = arith.subi %t, %t : tensor<2xi32>
        %x = tensor.extract %u[%c1] : tensor<2xi32>
        %y = vector.extract %v[1] : i32 from vector<5xi32>
        %z = vector.reduction <add>, %r, %again : vector<5xi32> into i32
        %s = arith.addi %x, %y : i32
        %sum = arith.addi %s, %z : i32
        return %sum : i32""",
    ),
    "a callee with two returns is called twice in a loop": function(
        "(%c: i1, %d: i1, %a: i32) -> i32",
        """%r = scf.for %i = %c0 to %c2 step %c1 iter_args(%s = %a) -> i32 {
          %t = func.call @g(%c, %s) : (i1, i32) -> i32
          %u = func.call @g(%d, %t) : (i1, i32) -> i32
          scf.yield %u : i32
        }
        return %r : i32""",
        beside=EARLY_RETURN,
    ),
    "a loop in the test of a loop, whose result goes round": function(
        "(%a: i32) -> i32",
        """%r:2 = scf.while (%n = %c0, %s = %a) : (index, i32) -> (index, i32) {
          %t = scf.for %i = %c0 to %c2 step %c1 iter_args(%u = %s) -> i32 {
            %v = arith.addi %u, %a : i32
            scf.yield %v : i32
          }
          %more = arith.cmpi ult, %n, %c2 : index
          scf.condition(%more) %n, %t : index, i32
        } do {
        ^bb0(%n: index, %s: i32):
          %next = arith.addi %n, %c1 : index
          scf.yield %next, %s : index, i32
        }
        return %r#1 : i32""",
    ),
    "both edges lead to one block": function(
        "(%c: i1, %a: i32, %b: i32) -> i32",
        "cf.cond_br %c, ^end(%a : i32), ^end(%b : i32)\n^end(%r: i32):\nreturn %r : i32",
    ),
    "the exit of a loop reads the arguments that the way back would replace": function(
        "(%a: i32, %b: i32) -> i32",
        """cf.br ^loop(%c0, %a, %b : index, i32, i32)
        ^end:
          return %x : i32
        ^dead:
          cf.br ^end
        ^loop(%n: index, %x: i32, %y: i32):
          %next = arith.addi %n, %c1 : index
          %more = arith.cmpi ult, %n, %c3 : index
          cf.cond_br %more, ^loop(%next, %y, %x : index, i32, i32), ^end""",
    ),
    "a loop has two entries": function(
        "(%c: i1, %a: i32) -> i32",
        """cf.cond_br %c, ^one(%c0, %a : index, i32), ^two(%c0, %a : index, i32)
        ^one(%n: index, %x: i32):
          %y = arith.addi %x, %a : i32
          cf.br ^two(%n, %y : index, i32)
        ^two(%k: index, %z: i32):
          %next = arith.addi %k, %c1 : index
          %more = arith.cmpi ult, %k, %c2 : index
          cf.cond_br %more, ^one(%next, %z : index, i32), ^end
        ^end:
          return %z : i32""",
    ),
    "a switch ignores the high bits of a narrow selector": function(
        "(%s: i8, %a: i32, %b: i32) -> i32",
        """%t = arith.addi %s, %s : i8
        cf.switch %t : i8, [default: ^end(%a : i32), -2: ^end(%b : i32)]
        ^end(%r: i32):
          return %r : i32""",
    ),
    "a function only stores packed lanes": function(
        "(%m: memref<7xi4>, %v: vector<3xi4>)",
        "vector.store %v, %m[%c3] : memref<7xi4>, vector<3xi4>\nreturn",
    ),
    "an atomic's result is unused": function(
        "(%m: memref<2xi32>, %c: i1, %x: i32) -> i32",
        """scf.if %c {
          %old = memref.atomic_rmw addi %x, %m[%c1] : (i32, memref<2xi32>) -> i32
        }
        return %x : i32""",
    ),
    "poison in one byte of a variable spares the others": function(
        "(%x: i8, %n: i8) -> i8",
        """%m = memref.alloca() : memref<4xi8>
        %y = arith.shli %x, %n : i8
        memref.store %x, %m[%c0] : memref<4xi8>
        memref.store %y, %m[%c1] : memref<4xi8>
        %r = memref.load %m[%c0] : memref<4xi8>
        return %r : i8""",
    ),
    "workgroup memory": function(
        "(%x: i8) -> i8",
        """%m = memref.alloc() : memref<4xi8, 3>
        memref.store %x, %m[%c1] : memref<4xi8, 3>
        %r = memref.load %m[%c1] : memref<4xi8, 3>
        return %r : i8""",
    ),
    "a view of a view": function(
        "(%m: memref<4x6xi32>, %i: index) -> i32",
        """%row = memref.subview %m[%i, 1] [1, 3] [1, 2]
          : memref<4x6xi32> to memref<3xi32, strided<[2], offset: ?>>
        %v = memref.reinterpret_cast %row to offset: [2], sizes: [3], strides: [5]
          : memref<3xi32, strided<[2], offset: ?>> to memref<3xi32, strided<[5], offset: 2>>
        %x = memref.load %row[%c2] : memref<3xi32, strided<[2], offset: ?>>
        memref.store %x, %v[%c1] : memref<3xi32, strided<[5], offset: 2>>
        return %x : i32""",
    ),
    "a lane that is off lies past the end": function(
        "(%m: memref<3xi32>, %k: vector<2xi1>, %p: vector<2xi32>) -> vector<2xi32>",
        """%r = vector.maskedload %m[%c2], %k, %p
          : memref<3xi32>, vector<2xi1>, vector<2xi32> into vector<2xi32>
        return %r : vector<2xi32>""",
    ),
    **{f"packed {x}": swap(f"memref<5x{x}>", x) for x in ("i1", "i2", "i4", "si8", "i16")},
    **{f"{x} only in storage": swap(f"memref<5x{x}>", x, BYTES) for x in ("i1", "i8", "f16")},
    "packed f16": swap("memref<3xf16>", "f16", index="%c2"),
    "packed f16 with Float16": swap("memref<3xf16>", "f16", "shader-full"),
    "packed bf16": swap("memref<3xbf16>", "bf16", "kernel", "%c1"),
    "packed vectors": swap("memref<2xvector<3xi8>>", "vector<3xi8>", index="%c1"),
    "a strided layout": swap("memref<3xi1, strided<[3], offset: 2>>", "i1"),
    "a dynamic size under Kernel": swap("memref<?xi16>", "i16", "kernel"),
    "an atomic on a packed byte": atomic("maxs", "i8"),
    "an atomic on a byte under Kernel": atomic("addi", "i8", "kernel"),
    "an atomic on a float": atomic("maximumf", "f32"),
    "an atomic on 64 bits": atomic("muli", "i64", LONG_ATOMICS),
    "an atomic of poison": atomic("ori", "i16", first="%y = arith.shli %x, %x : i16"),
}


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
