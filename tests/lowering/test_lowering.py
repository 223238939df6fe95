"""The built-in rewriter: what it emits, and what it declines."""

import pytest
from support import vector_snippets
from support.helpers import decide, first_function

import verify
from strategies.environments import target_env
from verify.dialects.table import standard_table
from verify.ir.errors import IllTyped
from verify.lowering.driver import Declined, lower_function
from verify.lowering.pattern import by_op, pattern
from verify.lowering.patterns import standard_patterns

WITHOUT_PATTERN = {
    "func.call": "the driver inlines it",
    "func.return": "the driver ends the function",
    "builtin.unrealized_conversion_cast": "it belongs to another conversion's types",
    "math.ipowi": "it needs a loop",
    **dict.fromkeys(
        ("vector.vscale", "vector.scalable.extract", "vector.scalable.insert"),
        "SPIR-V has no scalable vectors",
    ),
    **dict.fromkeys(
        ("tensor.gather", "tensor.scatter", "tensor.generate", "tensor.pad", "tensor.yield"),
        "it is for bufferization to lower",
    ),
    **dict.fromkeys(
        ("math.cbrt", "math.erfc", "math.expm1", "math.log10", "math.log1p"),
        "MLIR's SPIR-V dialect could only approximate it",
    ),
    **dict.fromkeys(
        ("scf.yield", "scf.condition", "memref.atomic_yield", "memref.alloca_scope.return"),
        "the driver ends the region",
    ),
    **dict.fromkeys(
        (
            *("scf.parallel", "scf.reduce", "scf.reduce.return"),
            *("scf.forall", "scf.forall.in_parallel", "tensor.parallel_insert_slice"),
        ),
        "how iterations map to invocations is for an earlier pass to choose",
    ),
    **dict.fromkeys(
        ("vector.transfer_read", "vector.transfer_write", "vector.mask", "vector.yield"),
        "it is for --convert-vector-to-scf to lower",
    ),
    **dict.fromkeys(
        (
            *("memref.collapse_shape", "memref.expand_shape", "memref.reshape"),
            *("memref.extract_strided_metadata", "memref.distinct_objects"),
        ),
        "it is for the passes that fold views to remove",
    ),
    **dict.fromkeys(("memref.view", "vector.type_cast"), "a shader cannot cast a pointer"),
    **dict.fromkeys(("memref.global", "memref.get_global"), "a global needs a binding"),
    "memref.realloc": "SPIR-V has no heap",
    "ub.unreachable": "the driver needs a way out of every block",
}
DIALECTS_WITHOUT_PATTERNS = {
    "affine": "it is for --lower-affine to lower",
    "gpu": "the rewriter makes no kernel's interface",
    "linalg": "it is for --convert-linalg-to-loops to lower",
    **dict.fromkeys(("hal", "iree_codegen", "iree_tensor_ext", "util"), "it is for IREE to lower"),
}


def one_op(op, arguments, result):
    listed = ", ".join(f"%{name}: {type}" for name, type in zip("abc", arguments, strict=False))
    return f"func.func @f({listed}) -> {result} {{\n %r = {op}\n return %r : {result}\n}}"


def binary(name, type):
    return one_op(f"{name} %a, %b : {type}", [type, type], type)


def unary(name, type):
    return one_op(f"{name} %a : {type}", [type], type)


def cast(name, source, result):
    return one_op(f"{name} %a : {source} to {result}", [source], result)


def splat(element, tensor):
    return one_op(f"tensor.splat %a : {tensor}", [element], tensor)


def slice_of(length, offset, size):
    source, result = f"vector<{length}xf32>", f"vector<{size}xf32>"
    bounds = f"{{offsets = [{offset}], sizes = [{size}], strides = [1]}}"
    op = f"vector.extract_strided_slice %a {bounds} : {source} to {result}"
    return one_op(op, [source], result)


def lowered(text, target="shader", patterns=None):
    return lower_function(
        first_function(text), standard_table(), target_env(target), patterns
    ).function


@pytest.mark.parametrize(
    "ops",
    [
        "tensor.empty() : tensor<2xi8>",
        "tensor.rank %T : tensor<2x3xi32>",
        "tensor.bitcast %t : tensor<4xf32> to tensor<4xi32>",
        "tensor.bitcast %t : tensor<4xf32> to tensor<4xui32>",
        "tensor.collapse_shape %T [[0, 1]] : tensor<2x3xi32> into tensor<6xi32>",
        "tensor.expand_shape %t [[0, 1]] output_shape [2, 2] : tensor<4xf32> into tensor<2x2xf32>",
        "tensor.reshape %t(%sizes) : (tensor<4xf32>, tensor<2xindex>) -> tensor<2x2xf32>",
        "tensor.concat dim(1) %T, %T : (tensor<2x3xi32>, tensor<2x3xi32>) -> tensor<2x6xi32>",
        "vector.reduction <minimumnumf>, %p : vector<2xf32> into f32",
        "arith.maximumnumf %f, %g : f32",
        "arith.flush_denormals %h : vector<4xf16>",
        "%x, %r = arith.subui_extended %ints, %A : vector<4xi32>, vector<4xi1>",
        "spirv.GL.NMax %f, %g : f32",
    ],
)
def test_reshapes_and_the_ops_of_llvm_24(ops):
    source = vector_snippets.function(ops)
    assert verify.check(source, verify.lower(source)).counts == {"proved": 1}


def test_every_modelled_source_op_has_a_pattern_or_a_reason():
    source_ops = {name for name in standard_table().ops if not name.startswith("spirv.")}
    expected = {name for name in source_ops if name.split(".")[0] not in DIALECTS_WITHOUT_PATTERNS}
    assert expected - standard_patterns().keys() == WITHOUT_PATTERN.keys()
    assert standard_patterns().keys() <= source_ops


@pytest.mark.parametrize(
    ("element", "length", "target", "carrier"),
    [("f32", 3, "shader", "f32"), ("i8", 2, "shader", "i32"), ("i8", 16, "kernel", "i8")],
)
def test_a_splat_is_one_construct(element, length, target, carrier):
    function = lowered(cast("vector.broadcast", element, f"vector<{length}x{element}>"), target)
    construct, end = function.body.entry.ops
    assert (construct.name, end.name) == ("spirv.CompositeConstruct", "spirv.ReturnValue")
    assert construct.operands == function.arguments * length
    assert str(construct.type) == f"vector<{length}x{carrier}>"


@pytest.mark.parametrize(
    "text", [cast("vector.broadcast", "f32", "vector<1xf32>"), slice_of(1, 0, 1)]
)
def test_one_lane_is_the_scalar_itself(text):
    function = lowered(text)
    assert len(function.body.entry.ops) == 1
    assert function.returned == function.arguments


@pytest.mark.parametrize(("offset", "size"), [(1, 2), (0, 4)])
def test_a_slice_shuffles_the_source_with_itself(offset, size):
    function = lowered(slice_of(4, offset, size))
    shuffle, _ = function.body.entry.ops
    assert shuffle.operands == function.arguments * 2
    assert shuffle["components"] == tuple(range(offset, offset + size))


def test_a_slice_of_one_lane_is_an_extract():
    extract, _ = lowered(slice_of(4, 3, 1)).body.entry.ops
    assert (extract.name, extract["indices"]) == ("spirv.CompositeExtract", (3,))


@pytest.mark.parametrize(
    ("element", "shape", "array"),
    [
        ("index", "2x3", "6 x i32"),
        ("complex<f32>", "4", "4 x vector<2xf32>"),
        ("vector<8xf32>", "8", "16 x vector<4xf32>"),
        ("f32", "65532", "65532 x f32"),
    ],
)
def test_a_tensor_splat_is_a_flat_array(element, shape, array):
    construct = lowered(splat(element, f"tensor<{shape}x{element}>"), "kernel").body.entry.ops[-2]
    assert construct.name == "spirv.CompositeConstruct"
    assert str(construct.type) == f"!spirv.array<{array}>"


def test_a_long_vector_is_several_values():
    function = lowered(binary("arith.addf", "vector<3x3xf32>"))
    assert function.kind == "func.func"
    assert list(map(str, function.result_types)) == ["vector<4xf32>", "vector<4xf32>", "f32"]


def test_an_unused_result_is_still_lowered():
    function = lowered("func.func @f(%a: i32) {\n %r = arith.muli %a, %a : i32\n return\n}")
    assert [op.name for op in function.walk()] == ["spirv.IMul", "spirv.Return"]


CALLER = one_op("call @g(%a, %a) : (i8, i8) -> i8", ["i8"], "i8")


def test_a_call_is_inlined():
    function = lowered(CALLER + binary("arith.addi", "i8").replace("@f", "@g"))
    assert [op.name for op in function.walk()] == ["spirv.IAdd", "spirv.ReturnValue"]


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (splat("f32", "tensor<65533xf32>"), "more than 65,532"),
        (unary("arith.negf", "tensor<?xf32>"), "cannot hold tensor"),
        (unary("arith.negf", "tensor<5000xf32>"), "lanes to unroll"),
        (unary("arith.negf", "vector<2048xf32>"), "255 parameters"),
        (binary("arith.addi", "i64"), "cannot hold i64"),
        (cast("arith.bitcast", "f16", "i16"), "but not its bits"),
        (unary("math.erf", "f32"), "spirv.GL has no erf"),
        (unary("math.cbrt", "f32"), "no pattern for math.cbrt"),
        (unary("spirv.CL.exp", "f32"), "lacks spirv.CL.exp"),
        (binary("spirv.IAdd", "i8"), "lacks i8"),
        (one_op("arith.addi %a, %a {odd} : i32", ["i32"], "i32"), "attribute 'odd'"),
        (one_op("call @f(%a) : (i8) -> i8", ["i8"], "i8"), "recursive"),
        (CALLER + "func.func private @g(i8, i8) -> i8", "no readable body"),
        (one_op("spirv.Undef : i32\n %m = arith.maxsi %r, %a : i32", ["i32"], "i32"), "undefined"),
    ],
)
def test_it_declines_with_a_reason(text, reason):
    with pytest.raises(Declined, match=reason):
        lowered(text)


def test_a_given_pattern_replaces_the_standard_one():
    own = pattern("arith.addi")(lambda op, a, b, emit: emit.op("ISub", a, emit.op("SNegate", b)))
    function = lowered(binary("arith.addi", "i32"), patterns=by_op([own]))
    assert [op.name for op in function.body.entry.ops[:-1]] == ["spirv.SNegate", "spirv.ISub"]


def test_a_pattern_must_give_the_converted_type():
    own = pattern("arith.addi")(lambda op, a, b, emit: emit.op("IEqual", a, b))
    with pytest.raises(IllTyped, match="gives i1 in place of i32"):
        lowered(binary("arith.addi", "i32"), patterns=by_op([own]))


DYNAMIC_EXTRACT = "vector.extract %a[%b] : i8 from vector<5xi8>"


@pytest.mark.parametrize(
    "text",
    [
        binary("arith.remsi", "i32"),
        binary("arith.divsi", "i8"),
        binary("arith.floordivsi", "i3"),
        binary("arith.shrsi", "vector<5xi16>"),
        binary("arith.subi", "i1"),
        binary("arith.maximumf", "f32"),
        binary("arith.minimumf", "f32"),
        binary("arith.maxnumf", "f32"),
        unary("math.sqrt", "f32"),
        unary("math.ctlz", "i24"),
        cast("arith.fptosi", "f32", "i8"),
        cast("arith.index_cast", "i1", "index"),
        cast("vector.bitcast", "vector<3xi16>", "vector<2xi24>"),
        one_op(DYNAMIC_EXTRACT, ["vector<5xi8>", "index"], "i8"),
    ],
)
def test_hard_cases_are_proved_without_any_assumption(text):
    outcome = decide(text, verify.lower(text), assumptions=frozenset(), timeout=120)
    assert outcome.verdict == "proved"


@pytest.mark.parametrize("base", ["-2.0", "-1.0", "-0.0", "0.0", "0.5", "0xFF800000", "0x7FC00000"])
def test_a_power_outside_the_domain_of_glsl(base):
    """No solver knows pow, so compare what the two programs compute."""
    source = one_op(
        f"arith.constant {base} : f32\n %p = math.powf %r, %a : f32", ["f32"], "f32"
    ).replace("return %r", "return %p")
    target = verify.lower(source)
    for power in (-3.0, -2.0, -0.5, 0.0, 0.5, 1.0, 2.0, 2.0**24, float("inf"), float("nan")):
        assert str(verify.run(target, [power])) == str(verify.run(source, [power]))
