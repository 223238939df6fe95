import pytest
from support.command_line import ROOT, failing_on, function, script
from support.helpers import VERSIONS, mlir_opt

import verify
from verify.tools.mlir_opt.compiling import try_all


def verdicts(text, tool, **flags):
    return [result["verdict"] for result in verify.check(text, tool, **flags).results]


@pytest.mark.parametrize("version", VERSIONS)
def test_each_version_gets_its_own_spelling_and_pipeline(version):
    tool = verify.Tool(mlir_opt(version))
    text = function("right") + function("booleans", type="i1") + function("wrong", "remsi")
    assert tool.version == version
    assert verdicts(text, tool) == ["proved", "invalid", "refuted"]


def test_a_refusal_and_an_op_left_over_are_declined():
    left = function("left", "addf", "vector<5xf32>")
    assert (
        verdicts(function("f", "divui", "i8") + left, verify.Tool(mlir_opt())) == ["declined"] * 2
    )


def test_an_op_that_a_version_lacks_is_unsupported():
    [result] = verify.check(function("f", "maxnumf", "f32"), verify.Tool(mlir_opt(14))).results
    assert (result["verdict"], "arith.maxnumf" in result["reason"]) == ("unsupported", True)


@pytest.mark.parametrize("failure", ["kill -SEGV $$", "exit 134", "sleep 60"])
def test_a_crash_or_hang_costs_one_function(tmp_path, failure):
    tool = verify.Tool(failing_on(tmp_path / "opt", "muli", failure), "--cse", timeout=2)
    text = function("a") + function("b", "muli") + function("c")
    assert verdicts(text, tool) == ["proved", "crash", "proved"]


def test_a_tool_that_never_answers(tmp_path):
    with pytest.raises(verify.ToolError, match="hangs"):
        verify.check(function("f"), verify.Tool(script(tmp_path / "opt", "sleep 60"), timeout=0.2))


def test_a_command_line_as_the_tool():
    tool = verify.Tool(f"{mlir_opt()} --mlir-print-op-generic", "--canonicalize")
    assert verdicts(function("f"), tool) == ["proved"]


def test_many_functions_share_a_module_and_keep_their_own_results():
    text = "".join(function(f"f{n}", "remsi" if n == 40 else "addi") for n in range(60))
    [finding] = verify.check(text, verify.Tool(mlir_opt())).findings
    assert (finding["function"], finding["blame"]) == ("f40", "--convert-arith-to-spirv")
    assert verify.check(finding["source"], finding["target"]).counts == {"refuted": 1}
    assert verify.check(finding["source"], finding["reference"]).counts == {"proved": 1}


def test_passes_of_any_name_get_the_target_and_may_keep_excess_precision(tmp_path):
    renamed = f'{mlir_opt()} "${{@/--mine/--convert-arith-to-spirv}}"'
    tool = verify.Tool(script(tmp_path / "opt", renamed), "--mine")
    longer = "%s = arith.addf %r, %b : f16\nreturn %s"
    chain = function("f", "mulf", "f16").replace("return %r", longer)
    [result] = verify.check(chain, tool, target="shader").results
    assert (result["verdict"], result["assumptions"]) == ("proved", ["excess-precision"])


def test_a_failure_in_a_shared_module_costs_only_its_function():
    types = ["i1" if number % 25 == 7 else "i32" for number in range(90)]
    text = "".join(function(f"f{number}", type=type) for number, type in enumerate(types))
    expected = ["invalid" if type == "i1" else "proved" for type in types]
    assert verdicts(text, verify.Tool(mlir_opt())) == expected


def test_a_refusal_without_a_location_is_declined_in_a_batch_too():
    unplaced = function("f", "divui", "i8").replace("%b : i8", "%b : i8 loc(unknown)")
    tool = verify.Tool(mlir_opt(), "--convert-arith-to-spirv")
    assert [each.failure for each in tool.rewrite([unplaced, function("g")])] == ["declined", None]


@pytest.mark.parametrize("version", VERSIONS)
def test_a_batch_is_one_run_of_the_tool(tmp_path, version):
    log = tmp_path / "runs"
    body = f'echo "$*" >> {log}; exec {mlir_opt(version)} "$@"'
    text = "".join(function(f"f{number}") for number in range(8))
    assert verdicts(text, verify.Tool(script(tmp_path / "opt", body), "--cse")) == ["proved"] * 8
    assert log.read_text().count("--cse") == 1


def test_index_is_as_narrow_as_the_integers_that_emulation_leaves():
    cast = "%r = arith.index_cast %a : i64 to index"
    text = f"func.func @f(%a: i64) -> index {{\n{cast}\nreturn %r : index\n}}"
    tool = verify.Tool(mlir_opt(), "--arith-emulate-wide-int=widest-int-supported=32")
    assert verdicts(text, tool) == ["proved"]


def test_a_crash_among_many_modules_costs_only_its_own():
    fine = "func.func @f(%a: i32) -> i32 {\n  return %a : i32\n}\n"
    fatal = (ROOT / "tests" / "findings" / "addui-extended-poison.mlir").read_text()
    replies = try_all(verify.Tool(mlir_opt()).compiler, [fine, fine, fatal, fine], "--canonicalize")
    assert [bool(reply.text) for reply in replies] == [True, True, False, True]


def test_output_that_only_an_old_version_takes_is_no_finding():
    text = """func.func @f(%a: tensor<?xi32>, %b: tensor<?xi32>) -> tensor<?xi32> {
      %n = arith.constant 1 : index
      %r = tensor.insert_slice %a into %b[0] [%n] [1] : tensor<?xi32> into tensor<?xi32>
      return %r : tensor<?xi32>
    }"""
    assert verdicts(text, verify.Tool(mlir_opt(13), "--canonicalize")) == ["unsupported"]


def test_a_reduction_that_overflows_only_in_another_order_is_no_finding():
    text = """func.func @f(%a: vector<2xf32>, %b: f32) -> f32 {
      %r = vector.reduction <add>, %a, %b fastmath<ninf> : vector<2xf32> into f32
      return %r : f32
    }"""
    tool = verify.Tool(mlir_opt(), "--test-vector-break-down-reduction-patterns")
    assert verdicts(text, tool, timeout=2) == ["tested"]
