"""Pairs that an assumption, a tolerance or an undefined value must not hide. Model-labelled."""

import pytest
from support.refinement_pairs import outcome, summary

from verify.ir.errors import ReadError

SHADER = (
    "spirv.target_env = #spirv.target_env<#spirv.vce<v1.0, [Shader], []>, #spirv.resource_limits<>>"
)
F, FF, INDEX = "f32 -> f32", "f32, f32 -> f32", "index -> index => i32 -> i32"
GUARDED = "vector<4xi32>, index, i32 -> i32 => vector<4xi32>, i32, i32 -> i32"
ARMS, PAIR = "vector<2xi32>, vector<2xi32> -> vector<2xi32>", "i32 -> vector<2xi32>"
UNDEFINED, UNEVEN = "%u = spirv.Undef : i32;", "%r = arith.constant dense<[0, 1]> : vector<2xi32>"
SCALED = "%s = math.{} %a; %k = arith.constant {}; %r = arith.mulf %s, %k".format
# It is 0x7FFFFFFF with a 32-bit index, and all ones in the low half with a 64-bit one.
HALVED = "%m = arith.constant -1 : index; %o = arith.constant 1 : index;"
HALVED += "%h = arith.shrui %m, %o : index;"
ONES = "%h = spirv.Constant -1;"
CELLS = "memref<4xi32>, index -> i32 => memref<4xi32>, i32 -> i32"
BRANCH = (
    "%r = scf.if %c -> index { %n = arith.cmpi slt, %h, %o : index;"
    "%x = scf.if %n -> index { scf.yield %a : index } else { scf.yield %a : index };"
    "scf.yield %x : index } else { scf.yield %a : index }"
)
TWO = "index -> index, index => i32 -> i32, i32"

# fmt: off
CASES = [
    # A guard may not be dropped.
    ("refuted", GUARDED, "%n = arith.constant 4 : index; %i = arith.cmpi ult, %b, %n : index;"
     "%e = vector.extract %a[%b] : i32 from T; %r = arith.select %i, %e, %c : i32",
     "%r = spirv.VectorExtractDynamic %a[%b] : T, i32"),
    ("refuted", F, "%z = arith.constant 0.0; %n = arith.cmpf olt, %a, %z; %s = math.sqrt %a;"
     "%r = arith.select %n, %z, %s", "%r = spirv.GL.Sqrt %a"),
    # Values outside a domain are known, and are no excuse.
    ("refuted", F, "%z = arith.constant 0.0; %r = math.atan2 %z, %z",
     "%r = arith.constant 0x7FC00000"),
    ("refuted", F, "%r = math.sqrt %a", "%m = spirv.GL.FAbs %a; %r = spirv.GL.Sqrt %m"),
    ("refuted", FF, "%r = math.powf %a, %b", "%r = spirv.GL.Pow %a, %b"),
    ("proved", FF, "%r = arith.remf %a, %b", "%z = spirv.Constant 0.0; %m = spirv.FRem %a, %b;"
     "%n = spirv.Constant 0x7FC00000; %c = spirv.FOrdEqual %b, %z; %r = arith.select %c, %n, %m"),
    # An index that wraps is the same in its low half.
    ("refuted", INDEX, "%k = arith.constant 2654435761; %r = arith.muli %a, %k",
     "%k = spirv.Constant -1640531535; %n = spirv.SNegate %a; %r = spirv.BitwiseAnd %n, %k"),
    ("refuted", "index -> index", "%r = arith.addi %a, %a", "%r = arith.muli %a, %a"),
    # A value that differs excuses the lanes that it feeds, and no others.
    ("proved index-fits", TWO, HALVED + "return %h, %a", ONES + "return %h, %a"),
    ("refuted", TWO, HALVED + "return %h, %a", ONES + "return %h, %h"),
    ("vacuous", INDEX, HALVED + "return %h", ONES + "return %h"),
    ("proved index-fits", TWO, HALVED + "%g = arith.shrui %m, %o; %r = arith.xori %h, %g;"
     "return %r, %a", "%r = spirv.Constant 0x80000000; return %r, %a"),
    ("refuted", INDEX, HALVED + "%c = arith.cmpi eq, %a, %o; %r = arith.select %c, %h, %a",
     ONES + "return %h"),
    ("vacuous", INDEX, HALVED + "%r = arith.divui %a, %h", ONES + "return %h"),
    # In an address or a branch it excuses the run, but only on the inputs that get there.
    ("vacuous", CELLS, HALVED + "%i = arith.shrui %h, %b : index; %r = memref.load %a[%i];"
     "%z = arith.constant 30 : index; %k = arith.cmpi eq, %b, %z : index;"
     "%q = arith.divui %k, %k : i1", "%r = spirv.Constant 0 : i32"),
    ("refuted", CELLS, HALVED + "%r = memref.load %a[%b]", "%r = spirv.Constant 0 : i32"),
    ("refuted", INDEX, HALVED + "%c = arith.cmpi eq, %a, %o;" + BRANCH, "%r = spirv.Constant 0"),
    ("proved index-fits", INDEX, HALVED + "%c = arith.cmpi eq, %a, %o;" + BRANCH,
     "%o = spirv.Constant 1; %c = spirv.IEqual %a, %o; %z = spirv.Constant 0;"
     "%r = arith.select %c, %z, %a"),
    # A choice cannot be made so as to earn an excuse.
    ("refuted", "i32 -> i32", "%u = spirv.Undef : i64; %i = arith.index_cast %u : i64 to index;"
     "%w = arith.index_cast %i : index to i64; %t = arith.trunci %w : i64 to i32;"
     "%z = arith.constant 0; %n = arith.andi %t, %z; %r = arith.addi %a, %n",
     "%r = spirv.Constant 0"),
    # An undefined scalar is one value for one use.
    ("refuted", ARMS, "%u = spirv.Undef : i1; %r = spirv.Select %u, %a, %b : i1, T",
     "%r = vector.shuffle %a, %b [0, 3] : T, T"),
    ("proved", ARMS, "%u = spirv.Undef : vector<2xi1>;"
     "%r = spirv.Select %u, %a, %b : vector<2xi1>, T", "%r = vector.shuffle %a, %b [0, 3] : T, T"),
    ("proved", ARMS, "%u = spirv.Undef : i1; %r = spirv.Select %u, %a, %b : i1, T", "return %b"),
    ("refuted", PAIR, UNDEFINED + "%r = vector.broadcast %u : i32 to vector<2xi32>", UNEVEN),
    ("proved", PAIR, UNDEFINED + "%r = vector.from_elements %u, %u : vector<2xi32>", UNEVEN),
    ("refuted", PAIR, UNDEFINED + "%o = arith.constant dense<1> : vector<2xi32>;"
     "%r = vector.outerproduct %o, %u : vector<2xi32>, i32", UNEVEN),
    ("refuted", "i32 -> tensor<2xi32>", UNDEFINED + "%r = tensor.splat %u : tensor<2xi32>",
     UNEVEN.replace("vector", "tensor")),
    ("refuted", "f32 -> vector<2xf32>", "%u = spirv.Undef;"
     "%o = spirv.Constant dense<1.0> : vector<2xf32>;"
     "%r = spirv.VectorTimesScalar %o, %u : (vector<2xf32>, f32) -> vector<2xf32>",
     "%r = spirv.Constant dense<[0.0, 1.0]> : vector<2xf32>"),
    # A narrower result is extended by its own signedness.
    *((verdict, f"i1 -> {wide} => i1 -> {narrow}", f"%r = spirv.Constant {ours} : {wide}",
       f"%r = spirv.Constant {theirs} : {narrow}")
      for verdict, wide, ours, narrow, theirs in [
          ("refuted", "ui64", 2**64 - 1, "ui32", 2**32 - 1),
          ("proved", "ui64", 2**32 - 1, "ui32", 2**32 - 1),
          ("proved", "ui64", 2**32 - 1, "i32", -1),
          ("refuted", "si64", -1, "ui32", 2**32 - 1),
          ("proved", "si64", -1, "si32", -1),
      ]),
    # A tolerance is scaled with its op's result.
    ("refuted", F, SCALED("sin", "3.0e-5"), SCALED("cos", "3.0e-5")),
    ("tested", F, SCALED("exp", "3.0e-5"), "%m = math.expm1 %a; %o = arith.constant 1.0;"
     "%s = arith.addf %m, %o; %k = arith.constant 3.0e-5; %r = arith.mulf %s, %k"),
    ("refuted", F, "%s = math.sin %a; %k = arith.constant 1000.0; %r = arith.addf %s, %k",
     "%s = math.sin %a; %k = arith.constant 1000.01; %r = arith.addf %s, %k"),
]
# fmt: on


@pytest.mark.parametrize("case", CASES)
def test_verdict(case):
    assert summary(*case[1:]) == case[0]


@pytest.mark.parametrize(("op", "extension"), [("maxsi", "sign"), ("maxui", "zero")])
def test_a_proof_says_how_narrow_arguments_must_arrive(op, extension):
    source = f"%m = arith.{op} %a, %b; %r = arith.ext{op[3:]} %m : i8 to i32"
    found = outcome("i8, i8 -> i32 => i32, i32 -> i32", source, f"%r = arith.{op} %a, %b")
    assert (found.verdict, found.assumptions) == ("proved", ("clean-arguments",))
    assert found.reason == f"narrow arguments must arrive {extension}-extended"


@pytest.mark.parametrize(
    ("verdict", "type", "capability", "target"),
    [
        ("proved excess-precision", "f16", "Shader", "%r = spirv.Select %b, %a, %a : i1, f32"),
        ("refuted", "f16", "Shader", "return %a"),
        ("proved excess-precision", "bf16", "Float16", "%r = spirv.Select %b, %a, %a : i1, f32"),
        ("refuted", "bf16", "BFloat16DotProductKHR", "%r = spirv.Select %b, %a, %a : i1, f32"),
    ],
)
def test_excess_precision_needs_spirv_and_a_missing_capability(verdict, type, capability, target):
    source = f"%h = arith.truncf %a : f32 to {type}; %r = arith.extf %h : {type} to f32"
    environment = SHADER.replace("Shader", capability)
    assert summary("f32, i1 -> f32", source, target, attributes=environment) == verdict


@pytest.mark.parametrize(
    ("signature", "op"),
    [
        *(("{0}32 -> {0}32", f"{name} %a, %a") for name in ("UDiv", "UMod")),
        ("i16 -> {0}32", "UConvert %a : i16 to {0}32"),
        ("f32 -> {0}32", "ConvertFToU %a : f32 to {0}32"),
        *(
            ("{0}32 -> !spirv.struct<({0}32, {0}32)>", name + " %a, %a : !spirv.struct<(T, T)>")
            for name in ("IAddCarry", "ISubBorrow", "UMulExtended")
        ),
        ("vector<4xi8> -> {0}32", "UDot %a, %a : T -> {0}32"),
        *(("vector<4x{0}8> -> i32", f"{name} %a, %a : T -> i32") for name in ("UDot", "SUDot")),
    ],
)
def test_an_unsigned_op_needs_signedness_zero(signature, op):
    def decided(prefix):
        body = f"%r = spirv.{op.format(prefix)}"
        return summary(signature.format(prefix), body, body)

    assert decided("i") == decided("ui") == "proved"
    with pytest.raises(ReadError):
        decided("si")
