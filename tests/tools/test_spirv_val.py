import subprocess

import pytest
from support.helpers import VERSIONS, first_function, installed, mlir_opt

from strategies.environments import TARGETS, target_env
from verify.dialects.table import standard_table
from verify.tools.process import ToolError
from verify.tools.spirv_val.validation import examine, require_validator

SHADER = TARGETS["shader"]
BARE = "#spirv.target_env<#spirv.vce<v1.0, [{}], []>, #spirv.resource_limits<>>"


@pytest.fixture(autouse=True)
def programs():
    installed("spirv-val", "apt-get install spirv-tools")
    installed("mlir-translate-22")


def complaint(text, env=SHADER, version=22):
    [answer] = examine([(first_function(text), env)], standard_table(), version)
    return answer if isinstance(answer, str) else None


def doubling(type):
    return f"""spirv.func @f(%a: {type}) -> {type} "None" {{
      %r = spirv.IAdd %a, %a : {type}
      spirv.ReturnValue %r : {type}
    }}"""


def test_finds_what_mlir_opt_lets_through():
    source = """func.func @f(%a: f32) -> i1 {
      %r = math.isfinite %a : f32
      return %r : i1
    }"""
    command = [mlir_opt(), "--convert-math-to-spirv", "--convert-func-to-spirv"]
    lowered = subprocess.run(command, input=source, text=True, capture_output=True, check=True)
    assert "IsFinite requires one of these capabilities: Kernel" in complaint(lowered.stdout)
    assert complaint(lowered.stdout, TARGETS["kernel"]) is None


@pytest.mark.parametrize("version", VERSIONS)
def test_a_type_needs_its_capability(version):
    assert "Int64" in complaint(doubling("i64"), version=version)
    assert complaint(doubling("i64"), TARGETS["shader-full"], version) is None


def test_a_batch_keeps_its_order():
    cases = [(type, name) for type in ("i8", "vector<8xi32>") for name in TARGETS]
    batch = [(first_function(doubling(type)), target_env(name)) for type, name in cases]
    valid = [each is None for each in examine(batch, standard_table(), 22)]
    assert valid == [False, True, True, False, False, True]


PARTIAL = """func.func private @f(%a: i8, %unused: tensor<?xf64>) -> (i8, index, i8) {{
  %wide = builtin.unrealized_conversion_cast %a : i8 to {0}
  %dead = builtin.unrealized_conversion_cast %a : i8 to i64
  %folded = arith.constant 1 : i64
  %sum = spirv.IAdd %wide, %wide : {0}
  %low = builtin.unrealized_conversion_cast %sum : {0} to i8
  %index = builtin.unrealized_conversion_cast %sum : {0} to index
  return %low, %index, %a : i8, index, i8
}}"""


def test_only_the_spirv_inside_a_func_counts():
    assert complaint(PARTIAL.format("i32")) is None
    assert "Int16" in complaint(PARTIAL.format("i16"))


def test_a_function_with_other_ops_is_left_alone():
    text = """func.func @f(%a: i64) -> i64 {
      %0 = spirv.IAdd %a, %a : i64
      %1 = arith.muli %0, %0 : i64
      return %1 : i64
    }"""
    assert complaint(text) is None


@pytest.mark.parametrize("capabilities", ["", "Kernel", "Shader, Linkage", "Shader, DotProduct"])
def test_the_environment_itself_raises_no_alarm(capabilities):
    assert complaint(doubling("i32"), BARE.format(capabilities)) is None


def test_callees_are_validated_too():
    text = """spirv.func @f(%a: i32) -> i32 "None" {
      %r = spirv.FunctionCall @g(%a) : (i32) -> i32
      spirv.ReturnValue %r : i32
    }
    spirv.func @g(%a: i32) -> i32 "None" {
      %wide = spirv.SConvert %a : i32 to i64
      spirv.ReturnValue %a : i32
    }"""
    assert "Int64" in complaint(text)
    assert complaint(text, TARGETS["shader-full"]) is None


def test_needs_no_model_of_an_op():
    text = """spirv.func @f(%a: i32) -> i32 "None" {
      %r = spirv.GroupNonUniformElect <Subgroup> : i1
      spirv.ReturnValue %a : i32
    }"""
    assert "GroupNonUniform" in complaint(text)


def test_a_missing_validator_names_its_package(monkeypatch):
    monkeypatch.setenv("PATH", "")
    with pytest.raises(ToolError, match="apt-get install spirv-tools"):
        require_validator()
