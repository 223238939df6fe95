import shutil
import sys

from support.command_line import BIN, ENV, EXAMPLES, ROOT, editing_output, function, run, script
from support.helpers import installed, mlir_opt


def test_the_pytest_suite_passes_under_xdist(tmp_path):
    mlir_opt()
    suite = shutil.copytree(EXAMPLES / "guard_a_pass", tmp_path / "suite")
    assert "2 passed" in run(BIN / "pytest", "-n", "2", cwd=suite).stdout


def test_the_lit_test_passes_in_lit(tmp_path):
    mlir_opt()
    finished = run(BIN / "lit", "-v", EXAMPLES / "lit", env=ENV | {"TMPDIR": str(tmp_path)})
    assert "PASS: lanewise-example :: splat.mlir" in finished.stdout


def test_the_callable_rewriter_is_refuted():
    assert "refuted" in run(sys.executable, EXAMPLES / "callable_rewriter.py").stdout


def test_the_second_attempt_at_a_pattern_is_the_right_one():
    finished = run(sys.executable, EXAMPLES / "own_pattern.py")
    assert finished.returncode == 0, finished.stderr


def test_the_ci_job_passes_only_with_its_baseline(tmp_path):
    mlir_opt()
    job = shutil.copytree(EXAMPLES / "baseline", tmp_path / "job")
    env = ENV | {"TMPDIR": str(tmp_path), "JUNIT_FILE": "junit.xml"}
    assert run(job / "ci.sh", env=env).returncode == 0
    assert "<testsuite" in (job / "junit.xml").read_text()
    (job / "known-findings.json").write_text('{"format": 1, "findings": []}')
    assert run(job / "ci.sh", env=env).returncode == 1


def test_git_bisect_finds_the_breaking_commit(tmp_path):
    def git(*arguments):
        identity = "-c", "user.name=test", "-c", "user.email=test@example.invalid"
        return run(installed("git", "apt-get install git"), *identity, *arguments, cwd=tmp_path)

    (tmp_path / "f.mlir").write_text(function("f"))
    git("init")
    for number in range(6):
        if number < 3:
            script(tmp_path / "opt", f'{mlir_opt()} "$@" # {number}')
        else:
            editing_output(tmp_path / "opt", f"s/IAdd/ISub/;s/unused{number}//")
        git("add", ".")
        git("commit", "-m", f"change {number}")
    git("bisect", "start", "HEAD", "HEAD~5")
    git("bisect", "run", EXAMPLES / "bisect.sh", "f.mlir", "./opt")
    assert git("log", "-1", "--format=%s", "refs/bisect/bad").stdout == "change 3\n"


def test_a_wheel_holds_all_that_the_command_needs(tmp_path):
    project = tmp_path / "project"
    for package in ("verify", "strategies", "reports"):
        shutil.copytree(ROOT / package, project / package)
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, project)
    site, pip = tmp_path / "site", (sys.executable, "-m", "pip", "install", "--no-deps")
    run(*pip, "--no-build-isolation", "--no-index", "--target", site, project, check=True)
    env, command = ENV | {"PYTHONPATH": str(site)}, site / "bin" / "lanewise"
    where = run(sys.executable, "-c", "import verify; print(verify)", cwd=tmp_path, env=env)
    assert str(site) in where.stdout
    run(command, "fuzz", "--examples", 20, "--out", "out", cwd=tmp_path, env=env, check=True)
    assert "<html" in run(command, "report", "out", "--format=html", cwd=tmp_path, env=env).stdout
