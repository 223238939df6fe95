import pytest
from support.helpers import decide, first_function, installed

from verify.dialects.table import standard_table
from verify.execution.confirm import confirm, require_oracles
from verify.tools.process import ToolError


@pytest.fixture(autouse=True)
def programs():
    installed("mlir-runner-22")
    installed("spirv-val", "apt-get install spirv-tools mesa-vulkan-drivers libvulkan1")


def function(signature, *ops):
    results = signature.partition("->")[2].strip(" ()")
    names = ", ".join(f"%r{n}" for n in range(results.count(",") + 1))
    return "\n".join([f"func.func @f{signature} {{", *ops, f"return {names} : {results}", "}"])


def confirmation(source, target, executed=None):
    """The witness of a refuted pair, run on the source and on `executed` or the target."""
    outcome = decide(source, target)
    assert outcome.verdict == "refuted"
    pair = first_function(source), first_function(executed or target)
    found = confirm(*pair, outcome.witness, standard_table())
    return f"{found['status']}: {found['detail']}"


def binary(op, type="i32"):
    return function(f"(%a: {type}, %b: {type}) -> {type}", f"%r0 = {op} %a, %b : {type}")


def test_a_wrong_lowering_is_confirmed_on_both_oracles():
    said = confirmation(binary("arith.maxsi"), binary("spirv.GL.UMax"))
    assert said.startswith("confirmed")
    assert "on mlir-runner-22" in said
    assert "on lavapipe" in said


def test_a_target_that_runs_alike_is_not_confirmed():
    said = confirmation(binary("arith.maxsi"), binary("spirv.GL.UMax"), binary("spirv.GL.SMax"))
    assert said.startswith("not confirmed")


def test_a_source_that_runs_otherwise_than_modelled_confirms_nothing():
    witness = decide(binary("arith.addi"), binary("arith.subi")).witness
    pair = first_function(binary("arith.andi")), first_function(binary("arith.subi"))
    found = confirm(*pair, witness, standard_table())
    assert found["status"] == "not confirmed"
    assert "for the source" in found["detail"]


def test_a_narrow_integer_goes_through_casts_and_both_oracles():
    source = function(
        "(%a: i8, %b: i8) -> i1", "%s = arith.addi %a, %b : i8", "%r0 = arith.cmpi slt, %s, %a : i8"
    )
    target = function(
        "(%a: i8, %b: i8) -> i1",
        "%x = builtin.unrealized_conversion_cast %a : i8 to i32",
        "%y = builtin.unrealized_conversion_cast %b : i8 to i32",
        "%s = spirv.IAdd %x, %y : i32",
        "%r0 = arith.cmpi slt, %s, %x : i32",
    )
    said = confirmation(source, target)
    assert said.startswith("confirmed")
    assert "on lavapipe and mlir-runner-22" in said


def test_an_unrolled_signature_is_related_lane_by_lane():
    source = function(
        "(%a: vector<2x2xf32>) -> vector<2x2xf32>", "%r0 = math.absf %a : vector<2x2xf32>"
    )
    target = function(
        "(%a: vector<2xf32>, %b: vector<2xf32>) -> (vector<2xf32>, vector<2xf32>)",
        "%r0 = spirv.GL.FAbs %a : vector<2xf32>",
        "%r1 = spirv.GL.FAbs %a : vector<2xf32>",
    )
    assert confirmation(source, target).startswith("confirmed")


@pytest.mark.parametrize("shape", ["{}", "vector<2x{}>"])
def test_an_index_has_32_bits(shape):
    source, target = (
        binary("arith.minsi", shape.format("index")),
        binary("spirv.GL.UMin", shape.format("i32")),
    )
    assert confirmation(source, target).startswith("confirmed")


def test_a_tensor_is_a_flat_array():
    array = "!spirv.array<2 x i32>"
    target = f"func.func @f(%a: {array}, %b: {array}) -> {array} {{ return %a : {array} }}"
    assert confirmation(binary("arith.addi", "tensor<2xi32>"), target).startswith("confirmed")


def test_no_folder_touches_the_source():
    """mlir-opt-22 folds this round trip to its argument, though the cast drops bits."""
    source = function(
        "(%a: index) -> index",
        "%n = arith.index_cast %a : index to i8",
        "%r0 = arith.index_cast %n : i8 to index",
    )
    folded = "func.func @f(%a: index) -> index { return %a : index }"
    assert confirmation(source, folded).startswith("confirmed")


def test_lavapipe_does_not_simplify_a_constant_away():
    target = function(
        "(%a: f32) -> f32", "%zero = spirv.Constant 0.0 : f32", "%r0 = spirv.FAdd %a, %zero : f32"
    )
    said = confirmation("func.func @f(%a: f32) -> f32 { return %a : f32 }", target)
    assert said == "confirmed: the source gives -0.0 and the target 0.0 on lavapipe"


def test_poison_that_does_not_show_is_not_confirmed():
    target = binary("arith.addi").replace("%b : i32\n", "%b overflow<nsw> : i32\n")
    said = confirmation(binary("arith.addi"), target)
    assert said.startswith("not confirmed")
    assert "poison need not show" in said


def test_an_opencl_op_is_not_run():
    said = confirmation(binary("arith.maxsi"), binary("spirv.CL.u_max"))
    assert said.startswith("not run")
    assert "spirv.CL.u_max" in said


def test_a_vector_that_vulkan_lacks_is_not_run():
    pair = (binary(op, "vector<8xi32>") for op in ("arith.addi", "spirv.ISub"))
    assert "not run: the target was not run: it is not valid for Vulkan" in confirmation(*pair)


def test_missing_oracles_name_their_package(monkeypatch):
    monkeypatch.setenv("PATH", "")
    with pytest.raises(ToolError, match="apt-get install mlir-22-tools"):
        require_oracles()
