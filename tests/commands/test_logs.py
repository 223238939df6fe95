"""Finding the wrong pass, and showing it again."""

import json
import os
import shlex

import pytest
from support.command_line import failing_on, function, run
from support.helpers import mlir_opt
from support.logs import AFTER, TO_SPIRV, TWO, checked, dump, log_of, steps

import verify
from verify.cli.main import main

WRONG = ("rem", "convert-arith-to-spirv", "refuted")


def shown_again(command, capsys):
    status = main([*shlex.split(command)[1:], "--json"])
    results = json.loads(capsys.readouterr().out)["results"]
    return status, [(each["function"], each.get("pass"), each["verdict"]) for each in results]


@pytest.fixture
def log(tmp_path):
    (path := tmp_path / "a b.log").write_text(log_of(TWO, *TO_SPIRV, AFTER))
    return path


def test_the_first_wrong_step_is_opened_with_its_diff_and_witness():
    texts = (function("f", op) for op in ("addi", "subi", "muli"))
    report = checked("".join(dump(f"p{n}", text) for n, text in enumerate(texts)))
    assert report.counts == {"refuted": 2}
    assert "-  %r = arith.addi %a, %b : i32\n  +  %r = arith.subi" in str(report)
    assert str(report).count("reproduce:") == str(report).count("  source  ") == 1
    for format in ("text", "html", "markdown"):
        assert "first wrong at p1" in report.render(format)
    assert 'name="@f 2 p1"' in report.render("junit")
    assert '"pass": "p1"' in report.render("sarif")


def test_a_long_chain_is_folded_and_ends_with_the_wrong_pass():
    texts = [function("f", "addi"), function("f", "addi").replace("%a, %b", "%b, %a")] * 3
    texts.append(function("f", "subi"))
    report = checked("".join(dump(f"p{n}", text) for n, text in enumerate(texts)))
    assert "proved   5 steps\n" in str(report)
    assert " p1, p2, p3, p4, p5\n" in str(report)
    assert str(report).splitlines()[-1] == "first wrong at p6"
    assert "; first wrong at p6</h1>" in report.render("html")


def test_a_long_diff_leaves_out_only_constants_that_their_names_give():
    constants = "".join(f"  %c{n} = arith.constant {n} : i32\n" for n in range(40))
    long_name = "%" + "x" * 120
    added = f"{constants}  %c99 = arith.constant 7 : i32\n  {long_name} = arith.constant 1 : i16\n"
    target = function("f", "subi").replace("  %r =", added + "  %r =")
    text = str(checked(dump("p0", function("f", "addi")) + dump("p1", target)))
    text = text.partition("reproduce:")[0]
    assert text.count("arith.constant") == 1
    assert "%c99 = arith.constant 7" in text
    assert "xx… : i16" in text
    assert "without 40 constants" in text


def test_the_command_of_a_finding_decides_that_one_step(log, capsys):
    [finding] = checked(log).findings
    assert shown_again(finding["reproduce"], capsys) == (1, [WRONG])


def test_with_a_tool_the_command_runs_the_pass_again(log, capsys):
    [finding] = checked(log, verify.Tool(mlir_opt())).findings
    log.write_text(log.read_text().replace("spirv.UMod", "my.unknown"))
    assert shown_again(finding["reproduce"], capsys) == (1, [WRONG])


def test_a_log_without_a_file_gives_a_command_that_holds_the_step(log):
    [finding] = checked(log.read_text()).findings
    finished = run("sh", "-c", finding["reproduce"] + " --json")
    assert json.loads(finished.stdout)["findings"][0]["id"] == finding["id"]


def test_a_stored_step_is_a_pair_and_a_test_of_its_pass(log, tmp_path, capsys):
    [finding] = checked(log.read_text(), out=tmp_path / "out").findings
    assert shown_again(finding["reproduce"], capsys) == (1, [("rem", None, "refuted")])
    reproducer = tmp_path / "out" / "findings" / finding["id"] / "reproducer.mlir"
    assert checked(reproducer, verify.Tool(mlir_opt())).counts == {"refuted": 1}


@pytest.mark.parametrize("version", [14, 15, 22])
def test_each_pass_runs_the_tool_itself(version, tmp_path, capsys):
    (path := tmp_path / "a.mlir").write_text(TWO)
    tool = verify.Tool(mlir_opt(version), "--convert-arith-to-spirv --cse")
    report = checked(path, tool, each_pass=True)
    assert [(x["function"], x["line"], x["verdict"]) for x in report.results] == [
        ("add", 1, "proved"),
        ("rem", 5, "refuted"),
    ]
    assert shown_again(report.findings[0]["reproduce"], capsys) == (1, [WRONG])


def test_each_pass_shows_a_tool_that_dies_or_rejects_the_source(tmp_path):
    dying = verify.Tool(failing_on(tmp_path / "opt", "remsi", "kill -SEGV $$"), TO_SPIRV[1])
    assert checked(TWO, dying, each_pass=True).counts == {"proved": 1, "crash": 1}
    unknown = function("f").replace("arith.addi", "my.add")
    assert checked(unknown, verify.Tool(mlir_opt()), each_pass=True).counts == {"error": 1}


def test_each_pass_needs_a_tool():
    with pytest.raises(ValueError, match="needs --tool"):
        verify.check(TWO, each_pass=True)


def test_one_function_of_a_file_a_pair_or_a_log(log):
    for inputs in ((TWO,), (TWO, TWO), (log,)):
        assert {each["function"] for each in checked(*inputs, function="@add").results} == {"add"}
    assert steps(log, function="missing") == []
    with pytest.raises(ValueError, match="has no function @missing"):
        verify.check(TWO, function="missing")


def test_any_number_of_jobs_gives_the_same_results_in_the_same_order(log, tmp_path):
    many = "".join(function(f"f{n}", ("addi", "remsi")[n == 7]) for n in range(45))
    runs = f"// RUN: mlir-opt %s {TO_SPIRV[1]}\n// RUN: mlir-opt %s --no-such\n"
    (tmp_path / "a.mlir").write_text(f"{runs}{many}// -----\n}}\n")
    (tmp_path / "b.src.mlir").write_text(TWO + function("dropped"))
    (tmp_path / "b.tgt.mlir").write_text(TWO.replace("remsi", "remui") + function("added"))
    os.rename(log, tmp_path / "log.mlir")
    one, two = (checked(tmp_path, verify.Tool(mlir_opt()), jobs=jobs) for jobs in (1, 2))
    assert one.counts == {"proved": 48, "refuted": 3, "error": 4}
    assert two.results == one.results
    assert two.document["warnings"] == one.document["warnings"]
