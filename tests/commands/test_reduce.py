"""`reduce`, and the folder of a finding."""

import json
import shlex
import shutil

import pytest
from support.command_line import ROOT, editing_output, failing_on, lanewise, run
from support.helpers import installed, mlir_opt

import verify
from verify.tools.mlir_opt.pass_lists import shorter

LONG = """// RUN: mlir-opt %s --pass-pipeline \\
// RUN: 'builtin.module(cse, func.func(sccp,convert-arith-to-spirv))'
func.func @right(%a: i32) -> i32 {
  return %a : i32
}
func.func @wrong(%m: memref<4xi32>, %v: vector<4xi32>, %c: i1) {
  %c0 = arith.constant 0 : index
  %x = vector.extract %v[1] : i32 from vector<4xi32>
  scf.if %c {
    %y = memref.load %m[%c0] : memref<4xi32>
    %s = arith.addi %x, %y : i32
    %r = arith.remsi %s, %y : i32
    memref.store %r, %m[%c0] : memref<4xi32>
  }
  return
}
"""
KERNEL = """module attributes {gpu.container_module} {
  gpu.module @kernels {
    gpu.func @k(%a: memref<8xi32, #spirv.storage_class<StorageBuffer>>, %n: i32) kernel
        attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [8, 1, 1]>} {
      %i = gpu.thread_id x
      %x = memref.load %a[%i] : memref<8xi32, #spirv.storage_class<StorageBuffer>>
      %y = arith.addi %x, %n : i32
      %r = arith.remsi %y, %n : i32
      %z = arith.xori %r, %x : i32
      memref.store %z, %a[%i] : memref<8xi32, #spirv.storage_class<StorageBuffer>>
      gpu.return
    }
  }
}
"""


def ops(finding):
    lines = map(str.split, finding["source"].splitlines())
    return [words[2] for words in lines if words[0][0] == "%" and "constant" not in words[2]]


def test_the_output_is_a_test_with_one_op_and_one_pass(tmp_path):
    (path := tmp_path / "long.mlir").write_text(LONG)
    done = lanewise("reduce", path, "--tool", mlir_opt())
    assert done.returncode == 1
    [finding] = verify.check(done.stdout, verify.Tool(mlir_opt())).findings
    assert ops(finding) == ["arith.remsi"]
    assert shlex.split(finding["passes"]) == [
        "--pass-pipeline=builtin.module(func.func(convert-arith-to-spirv))"
    ]


def test_a_function_that_is_right_is_left_alone():
    report = verify.reduce(LONG, verify.Tool(mlir_opt()), function="right")
    assert (report.counts, report.findings, report.ok) == ({"proved": 1}, [], True)
    with pytest.raises(ValueError, match="no function @other"):
        verify.reduce(LONG, function="other")


def test_a_kernel_stays_one_where_its_pass_needs_that():
    [finding] = verify.reduce(KERNEL, verify.Tool(mlir_opt())).findings
    assert "gpu.func" in finding["source"] and ops(finding) == ["arith.remsi"]
    assert finding["pattern"].startswith("RemSIOp")


def test_a_callable_is_reduced_against():
    report = verify.reduce(LONG, lambda text: text.replace("arith.addi", "arith.subi"))
    assert [ops(finding) for finding in report.findings] == [["arith.addi"]]


def test_a_crash_on_an_op_without_a_model_is_reduced(tmp_path):
    text = """func.func @f(%a: tensor<4xf32>, %b: tensor<4xf32>) -> tensor<4xf32> {
      %0 = tosa.add %a, %b : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
      %1 = arith.mulf %0, %a : tensor<4xf32>
      %2 = tosa.reverse %1 {axis = 0 : i32} : (tensor<4xf32>) -> tensor<4xf32>
      %3 = tosa.abs %2 : (tensor<4xf32>) -> tensor<4xf32>
      return %3 : tensor<4xf32>
    }"""
    dies = '[[ "$*" == *cse* ]] && kill -SEGV $$'
    tool = verify.Tool(failing_on(tmp_path / "opt", "tosa.reverse", dies), "--sccp --cse")
    [finding] = verify.reduce(text, tool).findings
    assert (finding["verdict"], finding["passes"]) == ("crash", "--cse")
    assert ops(finding) == ['"tosa.reverse"(%arg0)']


def test_a_pipeline_loses_a_pass_with_its_options_and_its_empty_nest():
    assert shorter("-p 'builtin.module(a{x=1,2},func.func(b))'") == [
        "'--pass-pipeline=builtin.module(a{x=1,2})'",
        "'--pass-pipeline=builtin.module(func.func(b))'",
    ]
    assert shorter("--allow-unregistered-dialect --cse") == []


def lit(folder, tool):
    """The names of the reproducers that pass."""
    (folder / "lit.cfg.py").write_text(
        "import lit.formats\nconfig.name = 'findings'\nconfig.test_format = lit.formats.ShTest()\n"
        f"config.suffixes = ['.mlir']\nconfig.substitutions = [('mlir-opt', {str(tool)!r}), "
        f"('FileCheck', {installed('FileCheck-22', 'apt-get install llvm-22-tools')!r})]\n"
    )
    tests = sorted(folder.glob("findings/*/reproducer.mlir"))
    run(installed("lit", "pip install lit"), "-j1", "-o", folder / "lit.json", *tests)
    return [test["code"] for test in json.loads((folder / "lit.json").read_text())["tests"]]


@pytest.mark.parametrize("name", ["umod-chain", "isub-vector-self", "bitcast-chain"])
def test_a_reproducer_fails_under_lit_until_the_fault_is_fixed(tmp_path, name):
    source = ROOT / f"tests/findings/{name}.mlir"
    [finding] = verify.check(source, verify.Tool(mlir_opt(19)), out=tmp_path).findings
    assert lit(tmp_path, mlir_opt(19)) == ["FAIL"]
    assert lit(tmp_path, mlir_opt(22)) == ["PASS"]
    alone = run(*shlex.split(finding["compiler_command"]))
    assert alone.stdout.strip() == finding["target"].strip() or alone.returncode
    report = (tmp_path / "findings" / finding["id"] / "report.md").read_text()
    assert finding["tool_version"] in report and finding["compiler_command"] in report


def test_what_lit_and_filecheck_would_obey_stays_text(tmp_path):
    text = """func.func @f(%a: vector<2x2xi32>) -> vector<2x2xi32>
        attributes {x = "RUN: false END."} {
      %c = arith.constant dense<[[1, 2], [3, 4]]> : vector<2x2xi32>
      %r = arith.ori %a, %c : vector<2x2xi32>
      return %r : vector<2x2xi32>
    }"""
    tool = editing_output(tmp_path / "opt", "s/arith.ori/arith.xori/")
    assert verify.check(text, verify.Tool(tool, "--cse"), out=tmp_path / "out").findings
    assert lit(tmp_path / "out", tool) == ["FAIL"]
    assert lit(tmp_path / "out", mlir_opt()) == ["PASS"]


def test_a_baseline_of_format_1_knows_findings_under_their_new_ids():
    baseline = ROOT / "tests/stored/format-1/baseline.json"
    flags = {"ops": ["arith.remsi"], "target": "shader-full", "baseline": baseline}
    found = verify.fuzz(verify.Tool(mlir_opt()), examples=40, **flags).findings
    known = [finding["id"].rpartition("-")[0] for finding in found if finding["known"]]
    assert {"RemSIOpCLPattern", "invalid-arith-to-spirv-wrong-type-i1"} <= set(known)


def test_a_stored_finding_keeps_its_id_and_goes_on_counting(tmp_path):
    out = shutil.copytree(ROOT / "tests/stored/format-1", tmp_path / "out")
    mlir_opt()
    flags = {"ops": ["arith.remsi"], "target": "shader-full", "out": out}
    found = verify.fuzz(verify.Tool("mlir-opt-22"), examples=25, **flags).findings
    [wrong] = [finding for finding in found if finding["verdict"] == "refuted"]
    assert wrong["id"] == "remsi-c79351" and wrong["count"] > 3


def test_a_fault_of_the_reducer_costs_only_the_reduction(monkeypatch):
    monkeypatch.setattr("verify.campaign.triage.reducing.shrink", lambda *_: [][0])
    tool = verify.Tool(mlir_opt(), "--convert-arith-to-spirv")
    with pytest.warns(Warning, match="internal error.*IndexError"):
        report = verify.fuzz(tool, ops=["arith.remsi"], examples=20, seed=0)
    assert report.findings and all("arith.remsi" in each["source"] for each in report.findings)


@pytest.mark.parametrize("command", [verify.check, verify.reduce])
@pytest.mark.parametrize(
    ("comment", "is_noted"), [("RUN: opt --cse", True), ("no RUN: line", False)]
)
def test_only_a_real_run_line_gets_the_note_that_it_was_not_followed(command, comment, is_noted):
    report = command(f"// {comment}\nfunc.func @f(%a: i32) -> i32 {{ return %a : i32 }}")
    assert any("RUN lines" in each for each in report.document["notices"]) == is_noted


def test_a_crash_is_not_reduced_to_a_program_that_cannot_run():
    source = """func.func @f(%a: i32, %b: i32) -> i32 {
      %c = arith.constant 7 : i32
      %0 = arith.divui %a, %c : i32
      %1 = arith.xori %0, %b : i32
      return %1 : i32
    }"""

    def dies_on_constant_divisors(text):
        assert not ("divui" in text and "constant" in text)
        return text

    [finding] = verify.reduce(source, dies_on_constant_divisors).findings
    assert "arith.constant 1 " in finding["source"]
