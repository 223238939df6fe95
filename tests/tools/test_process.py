"""Outside programs that grow, flood, linger or write where they should not."""

import signal
import subprocess
import sys
import time

import psutil
import pytest
from support.command_line import ENV, LANEWISE, document, failing_on, function, script
from support.helpers import mlir_opt

import verify
from verify.tools import process

GROWS = f"{sys.executable} -c 'import time; x = b\"x\" * (400 << 20); time.sleep(60)'"


def wait_until(condition):
    for _ in range(1200):
        if condition():
            return
        time.sleep(0.05)
    pytest.fail("it never happened")


def is_gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.parametrize(
    ("failure", "cap"),
    [
        (GROWS, "0.3 GB on its memory"),
        ("yes 'module {}'", "128 MB on its output"),
        ("yes warning >&2", "128 MB on its output"),
    ],
)
def test_past_a_cap_one_function_is_a_crash_that_names_it(tmp_path, failure, cap):
    tool = verify.Tool(
        failing_on(tmp_path / "opt", "muli", failure), "--cse", memory=0.3, timeout=60
    )
    fine, past = verify.check(function("a") + function("b", "muli"), tool).results
    assert (fine["verdict"], past["verdict"]) == ("proved", "crash")
    assert cap in past["reason"]


def test_the_cap_on_memory_is_a_flag_and_a_key(tmp_path):
    (tmp_path / "f.mlir").write_text(function("f"))
    (tmp_path / "pyproject.toml").write_text("[tool.lanewise]\ntool-memory = 0.2\ntimeout = 60\n")
    check = (
        "check",
        "f.mlir",
        "--passes=--cse",
        "--tool",
        failing_on(tmp_path / "opt", "addi", GROWS),
    )
    for flags, cap in (((), "0.2 GB"), (("--tool-memory", "0.1"), "0.1 GB")):
        assert cap in document(*check, *flags, cwd=tmp_path)["results"][0]["reason"]


def test_addresses_that_are_only_reserved_do_not_count():
    reserves = "import mmap, time; m = mmap.mmap(-1, 1 << 42, mmap.MAP_PRIVATE, 0); time.sleep(0.5)"
    assert process.run([sys.executable, "-c", reserves], gigabytes=0.2).status == 0


def test_a_child_that_holds_the_pipes_is_not_waited_for_and_is_ended():
    finished = process.run(["sh", "-c", "sleep 600 & echo $!"], seconds=600)
    assert finished.status == 0
    wait_until(lambda: is_gone(int(finished.stdout)))


def test_a_child_in_a_group_of_its_own_is_ended_with_a_hang():
    hangs = "timeout 600 sleep 600 & echo $!; echo beat >&2; wait"
    finished = process.run(["sh", "-c", hangs], heartbeat=process.Heartbeat(b"beat", 0.2))
    assert finished.status is None
    wait_until(lambda: is_gone(int(finished.stdout)))


def test_much_input_and_output_pass_whole():
    data = bytes(range(256)) * 8192
    assert process.run(["cat"], data).stdout == data
    assert process.run(["true"], data).status == 0


@pytest.mark.parametrize(
    ("stop", "jobs", "status"),
    [(signal.SIGTERM, 1, 143), (signal.SIGTERM, 2, 143), (signal.SIGKILL, 2, -signal.SIGKILL)],
)
def test_no_child_outlives_the_command(tmp_path, stop, jobs, status):
    started = tmp_path / "started"
    tool = failing_on(tmp_path / "opt", "addi", f"touch {started}; sleep 600")
    fuzz = ["fuzz", "--ops=arith.addi", "--passes=--cse", f"--tool={tool}", "--timeout=600"]
    command = [LANEWISE, *fuzz, f"--jobs={jobs}", f"--out={tmp_path / 'out'}"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, env=ENV) as campaign:
        wait_until(started.exists)
        children = psutil.Process(campaign.pid).children(recursive=True)
        campaign.send_signal(stop)
        campaign.communicate()
    assert campaign.returncode == status
    wait_until(lambda: all(is_gone(child.pid) for child in children))


def test_a_signal_is_named_whoever_passes_it_on(tmp_path):
    for status in (134, 250):
        tool = verify.Tool(failing_on(tmp_path / "opt", "addi", f"exit {status}"), "--cse")
        assert "died of signal 6" in verify.check(function("f"), tool).results[0]["reason"]


def test_a_build_tree_supplies_the_other_programs(tmp_path):
    used = tmp_path / "used"
    tool = script(tmp_path / "my-opt", f'exec {mlir_opt()} "$@"')
    script(tmp_path / "mlir-translate", f'echo "$1" >> {used}; exec mlir-translate-22 "$@"')
    script(tmp_path / "mlir-runner", f'echo runner >> {used}; exec mlir-runner-22 "$@"')
    text = function("right") + function("wrong", "remsi")
    report = verify.check(text, verify.Tool(tool), spirv_val=True, confirm=True)
    assert report.counts == {"proved": 1, "refuted": 1}
    assert "--serialize-spirv" in used.read_text()
    assert used.read_text().count("runner") > 1
