"""A run says how much the passes changed, and warns when it checked less than it seems."""

import json
import warnings

import pytest
from support.command_line import function
from support.helpers import mlir_opt
from support.logs import TWO, checked

import verify
from verify.cli.main import main

LOOP = """func.func @f(%a: i32, %c: i1, %m: memref<i32>) -> i32 {
  %one = arith.constant 1 : i32
  %two = arith.constant 2 : i32
  %dead = arith.muli %a, %a : i32
  %r = scf.if %c -> i32 {
    %unused = arith.xori %dead, %a : i32
    %x = arith.addi %a, %one : i32
    memref.store %two, %m[] : memref<i32>
    scf.yield %x : i32
  } else {
    scf.yield %two : i32
  }
  return %r : i32
}
"""
ONE = "  %one = arith.constant 1 : i32\n"
EDITS = {
    "names": (lambda text: text.replace("%x", "%y"), False),
    "locations": (lambda text: text.replace("%one : i32", '%one : i32 loc("a":1:1)'), False),
    "a constant moves": (lambda x: x.replace(ONE, "").replace("    %x", f"{ONE}    %x"), False),
    "dead ops go": (lambda x: "".join(y for y in x.splitlines(True) if "%dead" not in y), False),
    "operands swap": (lambda text: text.replace("%a, %one", "%one, %a"), True),
    "a flag": (lambda text: text.replace("%one : i32", "%one overflow<nsw> : i32"), True),
    "a constant's value": (lambda text: text.replace("constant 2", "constant 3"), True),
    "a store goes": (lambda text: text.replace("memref.store", "// "), True),
}


@pytest.mark.parametrize("edit", EDITS)
def test_what_counts_as_a_change(edit):
    rewrite, is_change = EDITS[edit]
    report = checked(LOOP, rewrite(LOOP))
    assert (report.results[0]["changed"], report.document["changed"]) == (is_change, is_change)


def test_respelling_for_an_old_compiler_is_no_change():
    splat = "func.func @f(%a: i32) -> vector<2xi32> {\n  %r = vector.broadcast %a : i32 to "
    splat += "vector<2xi32>\n  %s = vector.extract %r[0] : i32 from vector<2xi32>\n"
    splat += (
        "  %t = vector.insert %s, %r[1] : i32 into vector<2xi32>\n  return %t : vector<2xi32>\n}"
    )
    for version in (13, 22):
        assert checked(splat, verify.Tool(mlir_opt(version), "")).document["changed"] == 0


@pytest.mark.parametrize(
    "first",
    [
        "%s = vector.splat %a : vector<2xi32>",
        "%s = vector.insertelement %a, %v[%i : index] : vector<2xi32>",
    ],
)
@pytest.mark.parametrize(("passes", "changed"), [("", 0), ("--cse", 0), ("--canonicalize", 1)])
def test_an_op_that_is_sent_as_another_changes_only_by_a_pass(first, passes, changed):
    text = f"""func.func @f(%a: i32, %v: vector<2xi32>, %i: index) -> vector<2xi32> {{
      {first}
      %r = vector.shuffle %s, %s [0, 1] : vector<2xi32>, vector<2xi32>
      return %r : vector<2xi32>
    }}"""
    assert checked(text, verify.Tool(mlir_opt(), passes)).document["changed"] == changed


def test_passes_that_change_nothing_are_warned_of():
    with pytest.warns(UserWarning, match="changed nothing"):
        report = verify.check(TWO, verify.Tool(mlir_opt(), "--arith-expand"))
    assert report.ok
    assert "which changed 0 of 2" in str(report)
    assert "changed nothing" in report.render("html")


def test_a_campaign_and_a_sweep_count_what_changed(tmp_path):
    flags = {"ops": ["arith.addi"], "examples": 20, "out": tmp_path}
    first, resumed = (verify.fuzz(**flags) for _ in range(2))
    assert first.document["changed"] == first.counts["proved"] < resumed.counts["proved"]
    assert resumed.document["changed"] == resumed.counts["proved"]
    swept = verify.sweep("arith.negf", target="shader")
    assert swept.document["changed"] == swept.counts["proved"]


def said(capsys, *words):
    status = main(["check", *map(str, words), "--json"])
    output = capsys.readouterr()
    document = json.loads(output.out)
    assert all(text in output.err for text in document["warnings"] + document["notices"])
    return status, output.err


def test_flags_and_run_lines_that_have_no_effect_are_warned_of(tmp_path, capsys):
    (a := tmp_path / "a.mlir").write_text("// RUN: mlir-opt %s --cse\n" + function("f"))
    (b := tmp_path / "b.mlir").write_text(function("f").replace("%a, %b", "%b, %a"))
    assert said(capsys, b) == said(capsys, a, b) == (0, "")
    for words, text in {
        (a,): "the built-in rewriter was used",
        (a, b, "--tool", mlir_opt()): "nothing was lowered",
        (b, "--tool", "first", "--tool", mlir_opt()): "'first' is ignored",
    }.items():
        status, error = said(capsys, *words)
        assert (status, text in error) == (0, True)


def test_the_summary_says_who_lowered():
    assert "lowered by the built-in rewriter, which changed 2 of 2" in str(verify.check(TWO))


def declines(text):
    raise verify.Declined("no")


@pytest.mark.parametrize(
    ("program", "rewriter", "verdict"),
    [
        (function("f").replace("arith.addi", "my.add"), None, "unsupported"),
        (function("f"), declines, "declined"),
        ("func.func @f() {\n  return\n}\n", None, "vacuous"),
    ],
)
def test_an_assertion_that_checked_nothing_warns(program, rewriter, verdict):
    with pytest.warns(UserWarning, match=verdict) as caught:
        verify.assert_preserves(program, rewriter)
    assert caught[0].filename == __file__
    with warnings.catch_warnings(action="error"):
        verify.assert_preserves(function("f"), lambda text: text)


def test_a_rewriter_that_raises_shows_its_traceback():
    def broken(text):
        return {}["missing"]

    with pytest.raises(AssertionError, match=r'(?s)crash.*Traceback.*return \{\}\["missing"\]'):
        verify.assert_preserves(function("f"), broken)


REMOVED_OP = """func.func @f(%v: vector<4xi32>, %i: i32, %j: index) -> (i32, i32) {
  %r = vector.extractelement %v[%i : i32] : vector<4xi32>
  %s = vector.splat %r : vector<2xi32>
  %t = vector.extractelement %s[%j : index] : vector<2xi32>
  return %r, %t : i32, i32
}"""


def test_a_program_that_only_old_versions_spell_is_lowered_by_the_built_in_rewriter():
    [result] = verify.check(REMOVED_OP).results
    assert (result["verdict"], result["changed"]) == ("proved", True)


def test_a_finding_shows_a_program_that_only_old_versions_spell():
    @verify.pattern("vector.extractelement")
    def first_lane(op, vector, position, emit):
        return emit.composite_extract(vector, 0)

    [finding] = verify.check(REMOVED_OP, verify.BuiltIn(patterns=[first_lane])).findings
    assert finding["verdict"] == "refuted"
    assert "vector.extractelement" in finding["source"]
