"""Which function of an output is judged, in a pair and through a rewriter alike."""

import pytest
from support.command_line import function
from support.helpers import mlir_opt
from support.logs import checked, log_of, module

import verify

ADD = function("f")
SOURCE = module(ADD, head="gpu.module @k")
CALLER = (
    "func.func @f(%a: i32) -> i32 {\n  %k = arith.constant 3 : i32\n"
    "  %r = func.call @h(%a, %k) : (i32, i32) -> i32\n  return %r : i32\n}\n"
)
CALLING = function("h").replace("@h", "private @h") + CALLER


def spirv(op, scope="@__spv__k", name="f"):
    return module(
        f'spirv.func @{name}(%a: i32, %b: i32) -> i32 "None" {{\n'
        f"  %r = spirv.{op} %a, %b : i32\n  spirv.ReturnValue %r : i32\n}}\n",
        head=f"spirv.module {scope} Logical GLSL450",
    )


def verdicts(source, against):
    return [each["verdict"] for each in checked(source, against).results]


OUTPUTS = {
    "before": (spirv("ISub") + SOURCE, "refuted"),
    "after": (SOURCE + spirv("ISub"), "refuted"),
    "right": (SOURCE.replace("addi", "subi") + spirv("IAdd"), "proved"),
    "inside": (module(ADD, spirv("ISub"), head="gpu.module @k"), "refuted"),
    "in another module": (SOURCE + spirv("ISub", "@other"), "refuted"),
    "converted in place": (SOURCE + module(ADD.replace("arith.addi", "spirv.ISub")), "refuted"),
    "two plain copies": (SOURCE + module(function("f", "subi")), "error"),
    "two SPIR-V copies": (spirv("IAdd") + spirv("ISub", "@other"), "error"),
}


@pytest.mark.parametrize("case", OUTPUTS)
def test_of_two_copies_the_spirv_one_is_the_target(case):
    output, verdict = OUTPUTS[case]
    assert verdicts(SOURCE, output) == verdicts(SOURCE, lambda text: output) == [verdict]


def test_a_spirv_copy_under_another_name_is_an_error():
    output = SOURCE + spirv("ISub", name="g")
    assert checked(SOURCE, output).exit_status() == 2
    assert verdicts(SOURCE, lambda text: output) == ["error"]


def test_each_module_has_its_own_spirv_copy():
    source = SOURCE + SOURCE.replace("@k", "@l")
    target = spirv("ISub", "@__spv__l") + source + spirv("IAdd")
    assert verdicts(source, target) == ["proved", "refuted"]


def test_a_source_with_both_copies_keeps_each_to_its_kind():
    assert verdicts(SOURCE + spirv("ISub"), spirv("ISub") + SOURCE) == ["proved", "proved"]


def test_a_private_function_is_judged_through_its_callers():
    fitted = log_of(CALLING, "--sccp")
    for against in (fitted, lambda text: fitted, verify.Tool(mlir_opt(), "--sccp")):
        assert verdicts(CALLING, against) == ["proved", "proved"]
    assert verdicts(CALLING, CALLING.replace("addi", "subi")) == ["vacuous", "refuted"]
    assert checked(CALLING, fitted, function="h").counts == {"proved": 1}


def test_a_public_or_uncalled_function_is_judged_alone():
    fitted = log_of(CALLING, "--sccp")
    public = (each.replace("private ", "") for each in (CALLING, fitted))
    assert verdicts(*public) == ["refuted", "proved"]
    alone = CALLING.removesuffix(CALLER)
    assert verdicts(alone, alone.replace("addi", "subi")) == ["refuted"]
