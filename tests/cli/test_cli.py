import json
import os
import pty
import subprocess
import sys

import pytest
from support.command_line import ENV, EXAMPLES, LANEWISE, ROOT, document, function, lanewise, run
from support.helpers import mlir_opt

from verify.cli import ops

PAIR = EXAMPLES / "slice.src.mlir", EXAMPLES / "slice.tgt.mlir"
UNKNOWN = 'func.func @u(%a: i32) -> i32 {\n  %r = "x.y"(%a) : (i32) -> i32\n  return %r : i32\n}\n'


@pytest.mark.parametrize(
    ("text", "flags", "status"),
    [
        (function("f"), [], 0),
        (function("f") + function("g", "addf"), [], 2),
        (UNKNOWN, [], 3),
        (function("f") + UNKNOWN, [], 0),
        (function("f") + UNKNOWN, ["--require-proof"], 3),
    ],
)
def test_exit_status(text, flags, status):
    assert lanewise("check", "-", *flags, input=text).returncode == status


def test_a_finding_names_the_lane_and_exits_1():
    found = document("check", *PAIR)
    assert (found["status"], found["format"], found["counts"]) == (1, 1, {"refuted": 1})
    assert found["results"][0]["witness"]["lane"] == 1


def test_a_folder_pairs_files_and_reports_a_lone_half(tmp_path):
    for name in ("a.src", "a.tgt", "b.src", "c"):
        (tmp_path / f"{name}.mlir").write_text(function("f"))
    verdicts = [result["verdict"] for result in document("check", tmp_path)["results"]]
    assert verdicts == ["proved", "error", "proved"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["chek"], "did you mean check"),
        (["check", "-", "--stritc"], "did you mean --strict"),
        (["fuzz", "--ops", "vector.shufle"], "did you mean vector.shuffle"),
        (["fuzz", "--tool", "mlir-opt-99"], "apt-get install mlir-99-tools"),
        (["fuzz", "--passes", "--cse"], "--passes needs --tool"),
        (["fuzz", "--examples", "0"], "positive"),
        (["fuzz", "--target", "shadr"], "unknown target"),
        (["fuzz", "--no-assume", "zero"], "zero-sign"),
        (["report", "nowhere"], "holds no results"),
    ],
)
def test_wrong_usage(arguments, message):
    finished = lanewise(*arguments, input="")
    assert finished.returncode == 2
    assert message in finished.stderr


def test_a_pass_that_the_tool_lacks_is_wrong_usage():
    arguments = "--tool", mlir_opt(), "--passes", "--canonicalise"
    finished = lanewise("check", EXAMPLES / "remsi.mlir", *arguments)
    assert finished.returncode == 2
    assert "did you mean --canonicalize" in finished.stderr


def test_lower_prints_what_run_interprets():
    lowered = lanewise("lower", PAIR[0]).stdout
    assert "spirv.VectorShuffle [2 : i32, 3 : i32]" in lowered
    ran = document("run", "-", "--args", '[[1, 2, "-inf", 0.5]]', input=lowered)
    assert ran["values"] == [["-inf", 0.5]]


@pytest.mark.parametrize(
    ("arguments", "status", "said"),
    [
        ("[7, 0]", 1, "undefined behaviour"),
        ("[7]", 2, "takes 2"),
        ("[7,", 2, "--args:1:4"),
        pytest.param("[" * 100_000, 2, "--args", id="deep"),
    ],
)
def test_run_explains_why_it_has_no_value(arguments, status, said):
    finished = lanewise("run", EXAMPLES / "remsi.mlir", "--args", arguments)
    assert (finished.returncode, said in finished.stderr) == (status, True)


def test_a_huge_timeout_is_no_limit():
    check = "check", EXAMPLES / "remsi.mlir", "--timeout", "1e300"
    assert document(*check)["counts"] == {"proved": 1}
    assert document(*check, "--tool", mlir_opt())["counts"] == {"refuted": 1}


def test_what_the_terminal_cannot_show_is_escaped():
    env, text = ENV | {"PYTHONIOENCODING": "ascii"}, function('"é"')
    assert "\\xe9" in lanewise("check", "-", input=text, env=env).stdout


def test_the_op_table_in_the_docs_is_current():
    assert ops.markdown() in (ROOT / "docs" / "ops.md").read_text()


def test_project_defaults_yield_to_flags(tmp_path):
    (tmp_path / "pyproject.toml").write_text(f'[tool.lanewise]\ntool = "{mlir_opt()}"\n')
    (tmp_path / "below").mkdir()
    check = "check", EXAMPLES / "remsi.mlir"
    assert document(*check, cwd=tmp_path / "below")["counts"] == {"refuted": 1}
    assert document(*check, "--tool", "built-in", cwd=tmp_path)["counts"] == {"proved": 1}


@pytest.mark.parametrize(
    ("setting", "message"),
    [("tol = 'x'", "did you mean 'tool'"), ("jobs = 'x'", "whole number"), ("ops = [", "toml:")],
)
def test_bad_project_defaults(tmp_path, setting, message):
    (tmp_path / "pyproject.toml").write_text(f"[tool.lanewise]\n{setting}\n")
    assert message in lanewise("check", *PAIR, cwd=tmp_path).stderr


def test_the_users_own_packages_do_not_break_the_command(tmp_path):
    for name in ("strategies", "reports"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "__init__.py").write_text("raise SystemExit(9)\n")
    env = ENV | {"PYTHONPATH": str(tmp_path)}
    fuzz = "fuzz", "--ops", "splat", "--examples", "30", "--jobs", "2"
    assert document(*fuzz, cwd=tmp_path, env=env)["status"] == 0


@pytest.mark.parametrize(("no_color", "coloured"), [("", True), ("1", False)])
def test_colour_on_a_terminal(no_color, coloured):
    ours, theirs = pty.openpty()
    env = ENV | {"NO_COLOR": no_color, "TERM": "xterm"}
    subprocess.run([LANEWISE, "check", *PAIR], stdout=theirs, env=env)
    assert (b"\x1b[" in os.read(ours, 4096)) == coloured
    assert "\x1b" not in lanewise("check", *PAIR, env=env).stdout


def test_a_pair_that_needs_no_solver_loads_nothing_for_other_work(tmp_path):
    (path := tmp_path / "f.mlir").write_text(function("f"))
    script = "import sys; from verify.cli.main import main; print(main(), *sys.modules)"
    done = run(sys.executable, "-c", script, "check", path, path, "--json", env=ENV)
    status, *loaded = done.stdout.splitlines()[-1].split()
    assert status == "0"
    unused = {
        *("z3", "bitwuzla", "hypothesis", "rich", "multiprocessing", "hashlib", "difflib"),
        *("reports.render", "reports.text", "verify.campaign.findings", "verify.cli.fuzz"),
        *("verify.commands.files", "verify.commands.finding_ids", "verify.logs"),
        *("verify.execution", "verify.lowering.driver", "verify.rewriters.tool"),
        *("verify.refinement.witness", "verify.solving.merging", "verify.dialects.memref"),
    }
    assert unused.intersection(loaded) == set()


def test_version_and_completion():
    assert lanewise("--version").stdout.startswith("lanewise 0.")
    script = lanewise("completion", "bash").stdout
    assert "--write-baseline" in script
    assert run("bash", "-n", input=script).returncode == 0


def test_stored_results_render_and_are_not_written_over(tmp_path):
    lanewise("check", *PAIR, "--out", tmp_path)
    assert "upper_half" in lanewise("report", tmp_path, "--format", "markdown").stdout
    assert "use another --out" in lanewise("fuzz", "--out", tmp_path).stderr
    assert json.loads((tmp_path / "results.json").read_text())["counts"] == {"refuted": 1}


def test_damaged_results_are_no_traceback(tmp_path):
    stored = document("check", *PAIR)
    stored["results"][0]["witness"]["target"][0]["lanes"] = []
    (tmp_path / "results.json").write_text(json.dumps(stored))
    finished = lanewise("report", tmp_path)
    assert (finished.returncode, "results.json is damaged" in finished.stderr) == (2, True)
