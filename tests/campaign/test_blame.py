"""A finding names its pattern or fold, and is grouped by that."""

import math
from dataclasses import replace

import pytest
from support.command_line import ROOT, editing_output, function
from support.helpers import mlir_opt

import verify
from verify.campaign.triage.groups import grouped
from verify.campaign.triage.triaging import Triage
from verify.decide.judge import decide_all
from verify.decide.settings import Settings
from verify.rewriters.program import Program

LOOP = """func.func @f(%n: i32, %x: i32, %y: i32) -> i32 {{
  %c1 = arith.constant 1 : i32
  %c3 = arith.constant 3 : i32
  %r:2 = scf.for {2} %i = %c1 to {0} step %c1 iter_args(%a = %x, %b = %y) -> (i32, i32) : i32 {{
    %s = arith.{1} %a, %i : i32
    scf.yield %s, %b : i32, i32
  }}
  return %r#0 : i32
}}""".format
HOISTED = """func.func @f(%n: index, %x: i32, %y: i32) -> i32 {{
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%a = %x) -> (i32) {{
    %q = arith.{} %x, %y : i32
    scf.yield %q : i32
  }}
  return %r : i32
}}""".format


def checked(name, version=22):
    [finding] = verify.check(
        ROOT / f"tests/findings/{name}.mlir", verify.Tool(mlir_opt(version))
    ).findings
    return finding


def cause_of(text, passes):
    tool, settings = verify.Tool(mlir_opt(), passes), Settings()
    [failure] = decide_all([Program.read(text, settings.table)], tool, settings)
    [(_, cause)] = Triage(tool, settings, [], math.inf).causes({0: failure})
    return cause


@pytest.mark.parametrize(
    ("name", "version", "pattern"),
    [
        ("shape-cast-of-broadcast", 22, "ShapeCastBroadcastFolder"),
        ("index-cast-round-trip", 19, "IndexCastOfIndexCast"),
        ("index-cast-round-trip", 16, None),
        ("ceildivs-fold", 22, "fold of index.ceildivs"),
        ("floordivs-swapped", 22, "ConvertIndexFloorDivSPattern"),
        ("addui-extended-poison", 22, "fold of arith.addui_extended"),
    ],
)
def test_check_names_the_pattern(name, version, pattern):
    assert checked(name, version).get("pattern") == pattern


def test_a_crash_has_its_pattern_and_stack():
    finding = checked("umod-chain-zero")
    assert finding["pattern"] == "UModSimplification"
    assert "APInt::urem" in finding["stack"]


def test_the_patterns_around_the_wrong_one_are_not_blamed():
    text = """func.func @f(%a: index, %b: index) -> index {
      %c = arith.constant 1 : index
      %0 = arith.addi %b, %c : index
      %1 = arith.addi %0, %c : index
      %2 = arith.index_cast %a : index to i8
      %3 = arith.index_cast %2 : i8 to index
      %4 = arith.subi %3, %c : index
      %5 = arith.subi %4, %c : index
      %6 = arith.xori %1, %5 : index
      return %6 : index
    }"""
    report = verify.check(text, verify.Tool(mlir_opt(), "--cse --canonicalize"))
    for view in ("text", "html", "junit", "sarif", "markdown"):
        assert "IndexCastOfIndexCast" in report.render(view)
    assert report.findings[0]["report"] == "https://github.com/llvm/llvm-project/issues/90296"


def test_each_pass_names_the_pattern_of_its_step():
    tool = verify.Tool(mlir_opt(), "--cse --convert-arith-to-spirv")
    [finding] = verify.check(function("f", "remsi"), tool, each_pass=True).findings
    assert finding["pattern"].startswith("RemSIOp")


def test_a_fault_outside_the_passes_has_no_pattern(tmp_path):
    tool = verify.Tool(
        editing_output(tmp_path / "opt", "s/arith.ori/arith.xori/"), "--canonicalize"
    )
    [finding] = verify.check(function("f", "ori"), tool).findings
    assert "pattern" not in finding


def test_a_fault_in_a_loop_is_one_group_whatever_its_body():
    passes = "--convert-scf-to-spirv"
    idle, other = (cause_of(LOOP("%n", op, ""), passes) for op in ("addi", "xori"))
    assert idle.group == other.group
    assert idle.group.startswith("ForOpConversion-loop-with-no-trip-")


def test_a_pass_without_patterns_is_one_group():
    passes = "--loop-invariant-code-motion"
    first, second = (cause_of(HOISTED(op), passes) for op in ("remui", "remsi"))
    assert first.group == second.group and first.group.startswith("loop-invariant-code-motion-")
    assert first.example.pattern == ""


def test_a_trait_sets_a_group_apart_within_its_pattern():
    idle = cause_of(LOOP("%n", "addi", ""), "--convert-scf-to-spirv")
    plain = replace(idle, manners=())
    assert grouped(plain, "ForOpConversion").group != idle.group
    assert not plain.explains(idle, "--convert-scf-to-spirv")
