"""Each assumption excuses what it names, and nothing else."""

import pytest
from support.refinement_pairs import EVERY, summary

CALLEES = """
func.func @pick(%v: vector<4xi32>, %i: index) -> i32 {
  %r = vector.extract %v[%i] : i32 from vector<4xi32>
  return %r : i32
}
func.func @root(%x: f32) -> f32 {
  %r = math.sqrt %x : f32
  return %r : f32
}
func.func @through(%x: i64) -> i64 {
  %i = arith.index_cast %x : i64 to index
  %r = arith.index_cast %i : index to i64
  return %r : i64
}"""
SHADER = (
    "spirv.target_env = #spirv.target_env<#spirv.vce<v1.0, [Shader], []>, #spirv.resource_limits<>>"
)
F, FF, II, V = "f32 -> f32", "f32, f32 -> f32", "i32, i32 -> i32", "vector<4xf32> -> f32"
HALF, BYTES = "f16, f16 -> f16 => f32, f32 -> f32", "i8, i8 -> i8 => i32, i32 -> i32"
PICK = "vector<4xi32>, index -> i32 => vector<4xi32>, i32 -> i32"
DYNAMIC = "%r = spirv.VectorExtractDynamic %a[%b] : T, i32"
LANES = "".join(f"%e{n} = vector.extract %a[{n}] : f32 from T;" for n in range(4))
SUM = "%r = vector.reduction <add>, %a : T into f32"
DOT = "vector<4xf32>, vector<4xf32> -> f32"
SUM_OF_PRODUCTS = "%m = arith.mulf %a, %b; %r = vector.reduction <add>, %m : T into f32"


def tree(first, second, flags="none", op="addf"):
    steps = ("x", first), ("y", second), ("r", "%x, %y")
    return LANES + ";".join(f"%{x} = arith.{op} {of} fastmath<{flags}> : f32" for x, of in steps)


def round_trip(shape):
    wide, index = shape.format("i64"), shape.format("index")
    source = f"%i = arith.index_cast %a : T to {index}; %r = arith.index_cast %i : {index} to T"
    return f"{wide} -> {wide}", source, "return %a"


# fmt: off
NEEDED = [
    ("index-in-range", "vector<4xi32>, index, i32 -> vector<4xi32> => vector<4xi32>, i32, i32 -> "
     "vector<4xi32>", "%r = vector.insert %c, %a[%b] : i32 into T",
     "%r = spirv.VectorInsertDynamic %c, %a[%b] : T, i32"),
    ("index-in-range", PICK, "%r = call @pick(%a, %b) : (T, index) -> i32", DYNAMIC),
    *(("index-fits", *round_trip(shape))
      for shape in ("{}", "vector<2x{}>", "tensor<2x{}>", "tensor<?x{}>")),
    ("clean-arguments", BYTES, "%r = arith.maxsi %a, %b", "%r = spirv.GL.SMax %a, %b"),
    ("clean-arguments", BYTES, "%r = arith.divui %a, %b", "%r = spirv.UDiv %a, %b"),
    ("clean-arguments", "i8 -> i32", "%r = arith.extui %a : i8 to i32", "%r = cast %a : i8 to i32"),
    ("clean-arguments", "tensor<?xi8>, index -> i32 => tensor<?xi32>, index -> i32",
     "%x = tensor.extract %a[%b]; %r = arith.extsi %x : i8 to i32", "%r = tensor.extract %a[%b]"),
    ("overflow-is-poison", II, "%r = arith.addi %a, %b overflow<nsw>",
     "%r = spirv.IAdd %a, %b {no_signed_wrap}"),
    ("overflow-is-poison", "f32 -> i32", "%r = arith.fptosi %a : f32 to i32",
     "%r = spirv.ConvertFToS %a : f32 to i32"),
    ("math-domain", F, "%r = math.log %a", "%r = spirv.GL.Log %a"),
    ("math-domain", F, "%r = call @root(%a) : (f32) -> f32", "%r = spirv.GL.Sqrt %a"),
    ("math-domain", FF, "%r = arith.remf %a, %b", "%r = spirv.FRem %a, %b"),
    ("excess-precision", HALF, "%x = arith.mulf %a, %b; %r = arith.addf %x, %a",
     "%x = spirv.FMul %a, %b; %r = spirv.FAdd %x, %a"),
    ("excess-precision", HALF, "%x = arith.mulf %a, %b; %r = arith.bitcast %x : f16 to f16",
     "%r = spirv.FMul %a, %b"),
    ("excess-precision", "tensor<2xbf16> -> tensor<2xbf16> => vector<2xf32> -> vector<2xf32>",
     "%r = arith.mulf %a, %a", "%r = spirv.FMul %a, %a"),
    ("zero-sign", FF, "%r = arith.maximumf %a, %b", "%m = spirv.CL.fmax %a, %b;"
     "%u = arith.cmpf uno, %a, %b; %n = arith.addf %a, %b; %r = arith.select %u, %n, %m"),
    ("reduction-order", V, SUM, tree("%e0, %e2", "%e3, %e1")),
    ("reduction-order", V, SUM.replace("add", "mul"), tree("%e0, %e1", "%e2, %e3", op="mulf")),
    ("reduction-order", DOT, SUM_OF_PRODUCTS, "%r = spirv.Dot %a, %b : T -> f32"),
    ("fused-fma", "f32, f32, f32 -> f32", "%r = math.fma %a, %b, %c",
     "%r = spirv.GL.Fma %a, %b, %c"),
    ("distinct-buffers", "memref<i32>, memref<i32>, i32 -> i32",
     "memref.store %c, %b[]; %r = memref.load %a[]",
     "%r = memref.load %a[]; memref.store %c, %b[]"),
    ("core-remainder", II, "%r = arith.remsi %a, %b", "%r = spirv.SRem %a, %b"),
]

INDICES = "index, index -> index => i32, i32 -> i32"
REASSOC = "%r = vector.reduction <add>, %a fastmath<reassoc> : T into f32"
FAST = REASSOC.replace("reassoc", "fast")
ROOT = "%m = arith.constant -1.0; %r = math.sqrt %m"
OUTSIDE = "%i = arith.constant 9 : index; %x = vector.extract %a[%i] : i32 from T;"
SUM_OF = "vector<4xf32>, vector<4xf32>, f32 -> f32"
CONTRACT = ("%r = vector.contract {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>,"
            'affine_map<(i) -> ()>], iterator_types = ["reduction"]} %a, %b, %c : T, T into f32')
ACCUMULATED = SUM_OF_PRODUCTS.replace("%m :", "%m, %c :")
NOT_EXCUSED = [
    ("proved", F, "%r = math.sqrt %a", "%r = spirv.CL.sqrt %a"),
    ("proved", BYTES, "%r = arith.addi %a, %b", "%r = spirv.IAdd %a, %b"),
    ("proved", V, SUM, SUM),
    ("proved", V, REASSOC, tree("%e0, %e2", "%e3, %e1")),
    ("proved", V, REASSOC, tree("%e0, %e2", "%e3, %e1", "reassoc")),
    ("proved", V, REASSOC, REASSOC),
    ("proved", V, FAST, FAST),
    ("tested", V, SUM, REASSOC),
    ("tested", V, REASSOC, tree("%e0, %e2", "%e3, %e1", "afn")),
    ("refuted", V, SUM, tree("%e0, %e2", "%e3, %e3")),
    ("refuted", V, SUM, tree("%e0, %e2", "%e3, %e1", op="mulf")),
    ("refuted", V, SUM, "%z = arith.constant 0.0 : f32;" + SUM.replace("%a", "%a, %z")),
    ("refuted", V, tree("%e0, %e2", "%e3, %e1"), SUM),
    ("tested", DOT, "%m = arith.mulf %a, %b;" + LANES.replace("%a", "%m")
     + "%x = arith.addf %e0, %e1 : f32; %y = arith.addf %x, %e2 : f32;"
     "%r = arith.addf %y, %e3 : f32", "%r = spirv.Dot %a, %b : T -> f32"),
    ("proved", SUM_OF, CONTRACT, ACCUMULATED),
    ("proved", SUM_OF, CONTRACT, CONTRACT),
    ("tested", SUM_OF, ACCUMULATED, CONTRACT),
    # Dot may part two products that the source adds first.
    ("tested", DOT, "%m = arith.mulf %a, %b;" + LANES.replace("%a", "%m")
     + "%x = arith.addf %e0, %e1 : f32; %v = vector.from_elements %x, %e2, %e3 : vector<3xf32>;"
     "%r = vector.reduction <add>, %v : vector<3xf32> into f32",
     "%r = spirv.Dot %a, %b : T -> f32"),
    # Arguments are extended all in one way.
    ("refuted", "i8, i8 -> i32, i32 => i32, i32 -> i32, i32",
     "%r = arith.extsi %a : i8 to i32; %s = arith.extui %b : i8 to i32", "return %a, %b"),
    ("refuted", BYTES, "%x = arith.addi %a, %b; %r = arith.maxsi %x, %b",
     "%x = spirv.IAdd %a, %b; %r = spirv.GL.SMax %x, %b"),
    ("refuted", "f32 -> i16",
     "%h = arith.truncf %a : f32 to f16; %r = arith.bitcast %h : f16 to i16",
     "%i = arith.bitcast %a : f32 to i32; %r = arith.trunci %i : i32 to i16"),
    ("refuted", HALF, "%r = arith.mulf %a, %b", "%r = spirv.FAdd %a, %b"),
    ("refuted", FF, "%r = arith.maximumf %a, %b", "%r = spirv.CL.fmax %a, %b"),
    ("refuted", II, "%r = arith.remsi %a, %b", "%r = spirv.SMod %a, %b"),
    ("refuted", II, "%r = arith.addi %a, %b", "%r = spirv.IAdd %a, %b {no_signed_wrap}"),
    # An assumption must not exclude just the inputs that show the fault.
    ("refuted", INDICES, "%r = arith.shrui %a, %b",
     "%r = spirv.ShiftRightArithmetic %a, %b : T, T"),
    ("refuted", INDICES, "%r = arith.shrsi %a, %b", "%r = spirv.ShiftRightLogical %a, %b : T, T"),
    ("refuted", "index -> i64 => i32 -> i64", "%r = arith.index_castui %a : index to i64",
     "%r = spirv.SConvert %a : i32 to i64"),
    ("refuted", F, ROOT, "return %a"),
    ("proved", F, ROOT, "%r = arith.constant 0x7FC00000"),
    ("proved", "vector<4xi32> -> i32", OUTSIDE + "return %x", "%r = ub.poison : i32"),
    ("proved", "vector<4xi32> -> vector<4xi32>", OUTSIDE + "return %a", "return %a"),
]
# fmt: on


def decided(*pair, **options):
    return summary(*pair, callees=CALLEES, attributes=SHADER, spirv=True, **options)


def test_every_assumption_has_a_case():
    assert {case[0] for case in NEEDED} == EVERY - {"race-free"}  # See test_kernels.py.


@pytest.mark.parametrize("case", NEEDED)
def test_a_proof_names_the_assumption_and_fails_without_it(case):
    name, *pair = case
    assert decided(*pair) == f"proved {name}"
    assert decided(*pair, assumptions=frozenset({name})) == f"proved {name}"
    assert decided(*pair, assumptions=EVERY - {name}) == "refuted"


@pytest.mark.parametrize("case", NOT_EXCUSED)
def test_verdict(case):
    assert decided(*case[1:]) == case[0]


def test_index_values_in_a_callee_fit_too():
    source = "%r = call @through(%a) : (i64) -> i64; %z = arith.constant 0 : index; return %r"
    assert decided("i64 -> i64", source, "return %a") == "proved index-fits"


@pytest.mark.parametrize("attributes", ["", SHADER.replace("Shader", "Shader, Float16")])
def test_excess_precision_needs_an_environment_that_lacks_the_type(attributes):
    pair = HALF, "%r = arith.mulf %a, %b", "%r = spirv.FMul %a, %b"
    assert summary(*pair, attributes=attributes) == "refuted"
