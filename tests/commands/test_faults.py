"""A fault of ours costs one function, and is never put down to the user."""

import json

import pytest
from support.command_line import function
from support.logs import TWO, checked, dump

import verify
from verify.cli.main import main


def break_on(monkeypatch, target, is_hit):
    module, _, name = target.rpartition(".")
    original = getattr(__import__(module, fromlist=[name]), name)

    def broken(*arguments, **named):
        if is_hit(*arguments):
            raise ValueError("planted")
        return original(*arguments, **named)

    monkeypatch.setattr(target, broken)


def in_rem(placed, *rest):
    return placed.function.name == "rem"


FAULTS = {
    "deciding": ("verify.decide.judge.refines", in_rem),
    "cutting out": ("verify.rewriters.program.cut_out", in_rem),
}


@pytest.mark.parametrize("where", FAULTS)
def test_a_fault_costs_one_function(where, monkeypatch, tmp_path, capsys):
    break_on(monkeypatch, *FAULTS[where])
    (tmp_path / "a.mlir").write_text("// expected-error\n" + TWO + function("last"))
    assert main(["check", str(tmp_path), "--json"]) == 2
    results = json.loads(capsys.readouterr().out)["results"]
    assert [each["verdict"] for each in results] == ["proved", "error", "proved"]
    assert "a fault of lanewise" in results[1]["reason"]
    assert (results[1]["function"], results[1]["obstacle"]) == ("rem", "internal")


def test_a_fault_in_a_pair_or_a_step_costs_one_function(monkeypatch):
    break_on(monkeypatch, "verify.decide.verdicts.refines", in_rem)
    swapped = TWO.replace("%a, %b", "%b, %a")
    log = "".join(dump("p", f"module {{\n{text}}}") for text in (TWO, swapped))
    assert checked(TWO, swapped).counts == checked(log).counts == {"proved": 1, "error": 1}


def test_a_fault_in_reading_costs_one_file(monkeypatch, tmp_path):
    break_on(monkeypatch, "verify.commands.inputs.read", lambda source, table: "rem" in source.text)
    (tmp_path / "a.mlir").write_text(TWO)
    (tmp_path / "b.mlir").write_text(function("f"))
    report = checked(tmp_path)
    assert (report.counts, report.exit_status()) == ({"error": 1, "proved": 1}, 2)
    assert report.results[0]["file"].endswith("a.mlir")


def test_a_campaign_says_that_it_met_a_fault(monkeypatch):
    break_on(monkeypatch, "verify.decide.judge.refines", lambda *arguments: True)
    with pytest.warns(UserWarning, match="a fault of lanewise"):
        assert verify.fuzz(ops=["arith.addi"], examples=5).exit_status() == 2


def test_wrong_usage_is_told_from_a_fault(monkeypatch, tmp_path, capsys):
    (path := tmp_path / "a.mlir").write_text(TWO)
    for words in (
        ["check", path, "--target", "none"],
        ["lower", path, "--target", "none"],
        ["fuzz", "--ops", "no.such"],
        ["sweep", "no.such"],
        ["run", path, "--function", "add", "--args", "[1]"],
    ):
        assert main(list(map(str, words))) == 2
        assert "internal" not in capsys.readouterr().err
    with pytest.raises(ValueError, match="unknown target"):
        verify.check(TWO, target="none")
    break_on(monkeypatch, "reports.text.render", lambda *arguments: True)
    assert main(["check", str(path)]) == 2
    assert "a fault of lanewise" in capsys.readouterr().err


def test_a_path_may_start_with_a_dash(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "-d.mlir").write_text(TWO)
    assert main(["check", "--", "-d.mlir"]) == main(["check", "--", "-d.mlir", "-d.mlir"]) == 0
