"""Ops with several results: a target answers for all of them, and a source offers them."""

import pytest
from support.refinement_pairs import summary

I, F, FF, FFF = "i32 -> i32", "f32 -> f32", "f32, f32 -> f32", "f32, f32, f32 -> f32"  # noqa: E741
U, SPLAT = "%u = spirv.Undef;", "%r = vector.broadcast %x : i32 to vector<2xi32>"
ZERO, ONE = "%z = arith.constant 0;", "%o = arith.constant 1;"
BIT = U + ONE + "%x = arith.andi %u, %o;"
BITS = BIT + "%y = arith.andi %u, %o; %r = vector.from_elements %x, %y : vector<2xi32>"

# fmt: off
UNDEFINED_VALUES = [
    ("proved", I, U + "return %u", "return %a"),
    ("refuted", I, "return %a", U + "return %u"),
    ("refuted", I, U + "return %u", "%r = ub.poison"),
    ("proved", I, "%r = ub.poison", U + "return %u"),
    ("proved", I, ZERO + "return %z", U + ZERO + "%r = arith.andi %u, %z"),
    ("refuted", I, ZERO + "return %z", U + "%r = arith.xori %u, %u"),
    ("proved", I, U + "%r = arith.xori %u, %u", "return %a"),
    ("proved", I, U + "%r = arith.addi %u, %a", ZERO + "return %z"),
    ("proved", I, U + "%r = arith.addi %u, %a", U + "return %u"),
    ("proved", I, U + "%r = arith.andi %u, %a", "return %a"),
    ("refuted", I, U + "%r = arith.andi %u, %a", U + "return %u"),
    ("refuted", I, U + ONE + "%r = arith.ori %u, %o", ZERO + "return %z"),
    ("proved", I, U + "%r = arith.shli %a, %u", "%r = ub.poison"),
    # One choice in two lanes, against one for each.
    ("proved", "i32 -> vector<2xi32>", BITS, BIT + SPLAT),
    ("refuted", "i32 -> vector<2xi32>", BIT + SPLAT, BITS),
    ("refuted", "i32 -> i32, i32", BIT + "return %x, %x", ZERO + ONE + "return %z, %o"),
]

TIMES_ONE = "%o = arith.constant 1.0; %x = arith.mulf %a, %o;"
CAST = "%r = arith.bitcast {} : f32 to i32".format
SIGN = "%r = math.copysign %b, {}".format
NANS_AND_ZEROS = [
    ("proved", F, "return %a", TIMES_ONE + "return %x"),
    ("refuted", "f32 -> i32", CAST("%a"), TIMES_ONE + CAST("%x")),
    ("proved", "f32 -> i32", TIMES_ONE + CAST("%x"), CAST("%a")),
    ("proved", "f32 -> i32", CAST("%a"), "%n = arith.negf %a; %x = arith.negf %n;" + CAST("%x")),
    ("refuted", "f32 -> i32", "%x = arith.negf %a;" + CAST("%x"),
     "%z = arith.constant -0.0; %x = arith.subf %z, %a;" + CAST("%x")),
    ("refuted", FF, SIGN("%a"), TIMES_ONE + SIGN("%x")),
    ("proved", FF, TIMES_ONE + SIGN("%x"), SIGN("%a")),
    ("proved", "f32 -> i32, i32", TIMES_ONE + CAST("%x") + "; %y = arith.mulf %a, %o;"
     "%s = arith.bitcast %y : f32 to i32", TIMES_ONE + CAST("%x") + "; return %r, %r"),
    ("refuted", "f32 -> i32, i32", TIMES_ONE + CAST("%x") + "; return %r, %r",
     TIMES_ONE + CAST("%x") + "; %y = arith.mulf %a, %o; %s = arith.bitcast %y : f32 to i32"),
    ("proved", FF, "%r = arith.maxnumf %a, %b", "%r = spirv.CL.fmax %b, %a"),
    ("refuted", FF, "%r = arith.maxnumf %a, %b", "%r = spirv.GL.FMax %a, %b"),
    ("proved", FF, "%r = spirv.GL.FMax %a, %b", "%r = arith.maximumf %a, %b"),
    ("refuted", F, "%r = math.round %a", "%r = spirv.GL.Round %a"),
    ("proved", F, "%r = spirv.GL.Round %a", "%r = math.roundeven %a"),
]


def add(flags="none", result="r", operands="%a, %b"):
    return f"%{result} = arith.addf {operands} fastmath<{flags}>"


def left(flags):
    return f"{add(flags, 'x')}; {add(flags, 'y', '%x, %c')};"


def right(flags):
    return f"{add(flags, 'x', '%b, %c')}; {add(flags, 'y', '%a, %x')};"


PLUS_ZERO = "%b = arith.constant 0.0;"
EQUAL = "%r = arith.cmpf oeq, %y, %c"
TRAP = "%i = arith.fptosi %y : f32 to i8; %q = arith.divui %i, %i : i8; return %a"
Y, TWO = "return %y", "f32, f32 -> f32, f32"
FAST_MATH = [
    *(("proved", FF, add(flag), add()) for flag in ("nnan", "ninf", "nsz", "reassoc", "fast")),
    *(("proved", FF, add(flag), add(flag)) for flag in ("nnan", "nsz", "contract", "fast")),
    *(("refuted", FF, add(), add(flag)) for flag in ("nnan", "ninf", "nsz")),
    *(("tested", FF, add(), add(flag)) for flag in ("reassoc", "contract", "arcp", "afn")),
    ("proved", F, PLUS_ZERO + add("nsz"), "return %a"),
    ("refuted", F, PLUS_ZERO + add("reassoc,nnan"), "%r = arith.negf %a"),
    ("proved", F, "%r = arith.subf %a, %a fastmath<nnan>", "%r = arith.constant 0.0"),
    ("refuted", F, "%r = arith.subf %a, %a fastmath<ninf>", "%r = arith.constant 0.0"),
    ("proved", FFF, left("fast") + Y, left("reassoc") + Y),
    ("tested", FFF, left("contract") + Y, left("contract,reassoc") + Y),
    ("tested", FFF, left("reassoc") + Y, right("none") + Y),
    ("tested", "f16, f16, f16 -> f16", left("reassoc") + Y, right("none") + Y),
    ("tested", "bf16, bf16, bf16 -> bf16", left("reassoc") + Y, right("none") + Y),
    ("refuted", FFF, left("none") + Y, right("none") + Y),
    ("refuted", FFF, left("fast") + Y, left("none") + "return %x"),
    ("tested", FFF, "%x = arith.mulf %a, %b fastmath<contract>;" + add("contract", "r", "%x, %c"),
     "%r = math.fma %a, %b, %c"),
    # A licence is the op's own, not that of every op with the same result.
    ("tested", TWO, add("afn") + ";" + add("none", "s"), add("afn") + "; return %r, %r"),
    ("proved", TWO, add("afn") + ";" + add("none", "s"), add("afn") + ";" + add("none", "s")),
    ("proved", TWO, add("afn") + ";" + add("afn", "s"), add("afn") + "; return %r, %r"),
    ("tested", FF, add("afn", "x") + ";" + add(), add("afn")),
    ("proved", FF, add(), add("afn", "x") + ";" + add()),
    ("proved", FF, "%r = arith.maximumf %a, %b", "%r = arith.maximumf %a, %b fastmath<contract>"),
    ("refuted", FF, "%r = arith.maximumf %a, %b fastmath<contract>", "%r = spirv.CL.fmax %a, %b"),
    ("proved", "tensor<?xf32>, tensor<?xf32> -> tensor<?xf32>", add("fast"), add("fast")),
    ("tested", "tensor<?xf32>, tensor<?xf32> -> tensor<?xf32>", add(), add("afn")),
    ("proved", FFF, left("fast") + "%z = arith.constant 0.0;" + add("fast", "r", "%y, %z"),
     left("fast") + Y),
    # What is rounded otherwise may feed anything.
    ("tested", "f32, f32, f32 -> i1", left("none") + EQUAL, left("reassoc") + EQUAL),
    ("tested", "f32, f32, f32 -> i1", left("reassoc") + EQUAL, right("none") + EQUAL),
    ("tested", "f32, f32, f32 -> i1",
     left("reassoc") + "%p = arith.addf %b, %c; %q = arith.addf %a, %p;"
     "%r = arith.cmpf one, %y, %q", "%r = arith.constant 0 : i1"),
    ("tested", "f32, f32, f32 -> i32", left("reassoc") + CAST("%y"), right("none") + CAST("%y")),
    ("tested", FFF, left("none") + TRAP, left("reassoc") + TRAP),
    ("proved", FFF, left("reassoc") + TRAP, left("reassoc") + TRAP),
    # It excuses nothing that it does not feed.
    ("refuted", TWO, add("fast") + "; %z = arith.constant 0.0;" + add("none", "s", "%a, %z"),
     add() + "; return %r, %a"),
]

EXP = "%r = math.exp %a"
E = "%o = arith.constant 1.0; %y = math.exp %o;"
TANH = ("%o = arith.constant 1.0; %t = arith.addf %a, %a; %e = math.exp %t; %d = arith.addf %e, %o;"
        "%two = arith.constant 2.0; %q = arith.divf %two, %d; %r = arith.subf %o, %q")
EXP2 = "%y = math.exp2 %a;"
BY_EXP = "%l = arith.constant 0.693147182; %x = arith.mulf %a, %l; %y = math.exp %x;"
MAGNIFYING = [
    "%r = math.tan %y",
    "%s = math.tan %y; %t = math.tan %s; %r = math.tan %t",
    "%r = math.sin %y",
    "%r = arith.remf %b, %y",
    "%r = arith.remf %y, %b",
    "%d = arith.subf %y, %b; %q = arith.divf %b, %d; %r = math.atan %q",
    "%f = math.floor %y; %r = arith.subf %y, %f",
    "%i = arith.fptosi %y : T to i64; %t = arith.trunci %i : i64 to i1;"
    "%r = arith.uitofp %t : i1 to T",
]
LEAST = "%x = arith.minnumf %a, %b;"
FUNCTIONS = [
    ("tested", FF, LEAST + "%r = math.rsqrt %x",
     LEAST + "%o = arith.constant 1.0; %s = math.sqrt %x; %r = arith.divf %o, %s"),
    ("refuted", FF, LEAST + "%r = math.rsqrt %x", LEAST + "%r = math.sqrt %x"),
    ("proved", F, EXP, "%r = spirv.GL.Exp %a"),
    ("refuted", F, EXP, "%r = math.exp2 %a"),
    ("refuted", F, "%r = math.sin %a", "%r = math.tanh %a"),
    ("refuted", "f16 -> f16", "%r = math.sin %a", "return %a"),
    ("tested", F, E + Y, "%r = arith.constant 2.718282"),
    ("refuted", F, E + Y, "%r = arith.constant 2.72"),
    ("tested", "f32 -> i32", E + CAST("%y"), "%r = arith.constant 0x402DF855 : i32"),
    ("refuted", "f32 -> i32", E + CAST("%y"), "%r = arith.constant 0x3F800000 : i32"),
    ("tested", "f32 -> i1", E + "%c = arith.constant 2.718282;" + EQUAL,
     "%r = arith.constant 1 : i1"),
    ("refuted", "f32 -> i1", E + "%c = arith.constant 3.0;" + EQUAL, "%r = arith.constant 1 : i1"),
    *(("tested", f"{t} -> {t}", "%r = math.tanh %a", TANH) for t in ("f16", "bf16", "f32", "f64")),
    ("tested", F, "%r = math.expm1 %a",
     "%o = arith.constant 1.0; %e = math.exp %a; %r = arith.subf %e, %o"),
    ("tested", F, "%r = math.exp2 %a",
     "%l = arith.constant 0.693147182; %x = arith.mulf %a, %l; %r = math.exp %x"),
    ("tested", F, "%t = arith.constant 2.0; %r = math.powf %a, %t", "%r = arith.mulf %a, %a"),
    ("refuted", FF, "%r = math.powf %a, %b", "%r = spirv.GL.Pow %a, %b"),
    # A pole, a period or a step magnifies a difference in rounding without bound.
    *(("tested", f"{t}, {t} -> {t}", EXP2 + use, BY_EXP + use)
      for t in ("f16", "f32") for use in MAGNIFYING),
    *(("refuted", FF, EXP2 + use, "%y = math.exp %a;" + use) for use in MAGNIFYING),
    # The exponent is a denormal on one side and 0 on the other, for which -1 has a power.
    ("tested", FF, "%n = arith.constant -2.0; %y = math.powf %a, %n; %r = math.powf %b, %y",
     "%o = arith.constant 1.0; %s = arith.mulf %a, %a; %y = arith.divf %o, %s;"
     "%r = math.powf %b, %y"),
    ("refuted", FF, EXP2 + "%r = math.powf %b, %y", "%y = math.exp %a; %r = math.powf %b, %y"),
]

L, LONGER, BYTES = "tensor<2000xf32>", "tensor<4000xf32>", "tensor<2000xi8>"
SPREAD = f"%x = tensor.splat %a : {L}; %y = tensor.splat %b : {L};"
MAXIMUM = f"%x = arith.maxnumf %a, %b; %r = tensor.splat %x : {L}"
HALVES = (f"%p = tensor.insert_slice %x into %c[0] [2000] [1] : T into {LONGER};"
          f"%r = tensor.insert_slice {{}} into %p[2000] [2000] [1] : T into {LONGER}").format
AS_BITS = ("%r = arith.bitcast %x : T to tensor<2000xi32>;"
           "%s = arith.bitcast {} : T to tensor<2000xi32>").format
MAX_X, MAX_Y = (f"%{name} = arith.maxnumf %a, %b;" for name in "xy")
ADD_X, ADD_Y = (add("none", name) + ";" for name in "xy")
AFN_X, AFN_Y = (add("afn", name) + ";" for name in "xy")
D = "tensor<?xf32>"
TWO_READS = (f"%x = arith.addf %a, %a : {D}; %y = arith.addf %a, %a : {D};"
             f"%p = tensor.extract %x[%b] : {D}; %q = tensor.extract {{}}[%c] : {D};"
             "%r = arith.bitcast %p : f32 to i32; %s = arith.bitcast %q : f32 to i32").format
# The source chooses once for what the target chooses several times.
LARGE_TENSORS = [
    ("tested", f"{BYTES} -> {BYTES}", "%u = spirv.Undef : i8; %o = arith.constant 1 : i8;"
     "%x = arith.andi %u, %o : i8; %r = tensor.splat %x",
     "%o = arith.constant dense<1>; %r = arith.andi %a, %o"),
    ("tested", f"f32, f32 -> {L}", MAXIMUM, SPREAD + f"%r = arith.maxnumf %x, %y : {L}"),
    ("proved", f"f32, f32 -> {L}", SPREAD + f"%r = arith.maxnumf %x, %y : {L}", MAXIMUM),
    ("proved", f"f32, f32 -> {L}", MAXIMUM, MAXIMUM.replace("maxnumf %a, %b", "maxnumf %b, %a")),
    ("proved", f"f32, f32 -> {L}", MAXIMUM, MAXIMUM.replace("arith.maxnumf", "spirv.CL.fmax")),
    ("tested", f"{L}, {L}, {LONGER} -> {LONGER}",
     MAX_X + HALVES("%x"), MAX_X + MAX_Y + HALVES("%y")),
    ("tested", f"{L}, {L}, {LONGER} -> {LONGER}",
     AFN_X + HALVES("%x"), AFN_X + AFN_Y + HALVES("%y")),
    ("proved", f"{L}, {L}, {LONGER} -> {LONGER}",
     ADD_X + HALVES("%x"), ADD_X + ADD_Y + HALVES("%y")),
    ("refuted", f"{L}, {L} -> {L}, {L}", MAX_X + "return %x, %x", MAX_X + MAX_Y + "return %x, %y"),
    ("proved", f"{L}, {L} -> {L}, {L}", MAX_X + MAX_Y + "return %x, %y", MAX_X + "return %x, %x"),
    ("tested", f"{L}, {L} -> {L}, {L}", AFN_X + "return %x, %x", AFN_X + AFN_Y + "return %x, %y"),
    ("refuted", f"{L}, {L} -> tensor<2000xi32>, tensor<2000xi32>",
     ADD_X + AS_BITS("%x"), ADD_X + ADD_Y + AS_BITS("%y")),
    ("refuted", f"{D}, index, index -> i32, i32", TWO_READS("%x"), TWO_READS("%y")),
    ("proved", f"{D}, index, index -> i32, i32", TWO_READS("%y"), TWO_READS("%x")),
]
# fmt: on


@pytest.mark.parametrize(
    "case", UNDEFINED_VALUES + NANS_AND_ZEROS + FAST_MATH + FUNCTIONS + LARGE_TENSORS
)
def test_verdict(case):
    assert summary(*case[1:]) == case[0]
