import errno
import json
import os
import shlex
import shutil
import signal
import subprocess
import time
from functools import partial
from pathlib import Path

import pytest
from support.command_line import ENV, LANEWISE, ROOT, document, editing_output, lanewise, run
from support.helpers import VERSIONS, mlir_opt

import verify
from reports.store import StoreError

FOUNDING = "splat,vector.extract_strided_slice"
CONVERT = "--convert-vector-to-spirv --convert-func-to-spirv"
BITWISE = ["arith.andi", "arith.ori", "arith.xori"]


def swapping(text):
    return text.replace("arith.ori", "arith.xori")


def dying(text):
    """Kills its worker on a few programs."""
    if text.count("arith.ori") == 3 and "Kernel" in text:
        os._exit(1)
    return text


def summary(report):
    return report.counts, [(f["id"], f["source"], f["count"]) for f in report.findings]


def test_the_founding_rewrites_are_lowered_and_proved():
    counts = verify.fuzz(ops=FOUNDING.split(","), examples=300).counts
    assert sum(counts.values()) == 300
    assert counts["proved"] >= 210
    assert set(counts) <= {"proved", "declined"}


@pytest.mark.parametrize("version", VERSIONS)
def test_every_version_runs_and_13_mistypes_a_narrow_splat(version):
    report = verify.fuzz(verify.Tool(mlir_opt(version)), ops=["splat"], examples=100)
    assert report.counts["proved"] > 10  # Many shapes, and tensors, are declined.
    if version == 13:
        assert any(f["verdict"] == "invalid" and "xi8>" in f["source"] for f in report.findings)


SLICE_BUGS = [
    r"s/(VectorShuffle \[)(. : i32), (. : i32)\]/\1\3, \2]/",
    r"/vector<3xf16>$/s/(VectorShuffle \[). : i32/\1-1 : i32/",
    r"s/(VectorShuffle .*)3 : i32\]/\12 : i32]/",
    r"/vector<8x/s/(VectorShuffle \[)[1-7] : i32/\10 : i32/",
    r"/i8>/s/(CompositeExtract %\w+\[)[1-9]/\10/",
]
SPLAT_BUGS = [
    r"s/CompositeConstruct .* -> (vector<4x\w+>)/Undef : \1/",
    r"s/CompositeConstruct .* -> (vector<3xf\w+>)/Constant dense<1.0> : \1/",
]


@pytest.mark.parametrize(
    ("op", "bug"),
    [("vector.extract_strided_slice", bug) for bug in SLICE_BUGS]
    + [("vector.splat", bug) for bug in SPLAT_BUGS],
)
def test_a_bug_in_a_wrapped_compiler_is_shrunk_to_one_op(tmp_path, op, bug):
    tool = verify.Tool(editing_output(tmp_path / "opt", bug), CONVERT)
    report = verify.fuzz(tool, ops=[op], examples=200, target="kernel")
    [finding] = [finding for finding in report.findings if finding["verdict"] == "refuted"]
    assert finding["source"].count(" = vector.") == 1


def test_ids_hold_across_seeds():
    ids = [verify.fuzz(swapping, ops=BITWISE, examples=60, seed=n).findings for n in (1, 2)]
    assert [f["id"] for f in ids[0]] == [f["id"] for f in ids[1]] != []


def test_the_number_of_jobs_changes_nothing():
    reports = [verify.fuzz(swapping, ops=BITWISE, examples=100, jobs=jobs) for jobs in (1, 2)]
    assert summary(reports[0]) == summary(reports[1])


def test_a_program_that_kills_its_worker_is_all_that_is_lost():
    report = verify.fuzz(dying, ops=BITWISE, examples=50, jobs=2, seed=3)
    assert report.counts == {"proved": 50}
    assert report.document["campaign"]["lost"] > 0


def test_a_cluster_that_loses_a_worker_gives_the_same_findings(tmp_path):
    from distributed import LocalCluster

    tool = editing_output(tmp_path / "opt", "s/arith.ori/arith.xori/")
    fuzz = ["fuzz", "--tool", tool, "--passes=--canonicalize", "--examples", 160]
    fuzz += ["--ops", ",".join([*BITWISE, "arith.extui"])]
    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with LocalCluster(n_workers=2, **options) as cluster, cluster.get_client() as client:
        pids = client.run(os.getpid)
        command = [LANEWISE, *map(str, fuzz), "--json", "--cluster", cluster.scheduler_address]
        with subprocess.Popen(command, stdout=subprocess.PIPE, env=ENV) as campaign:
            while not (busy := [name for name, tasks in client.processing().items() if tasks]):
                assert campaign.poll() is None
            os.kill(pids[busy[0]], signal.SIGKILL)
            remote = verify.Report(json.loads(campaign.communicate()[0]))
    assert remote.findings
    local = verify.Report(document(*fuzz))
    assert summary(remote) == summary(local)
    assert remote.document["campaign"]["patterns"] == local.document["campaign"]["patterns"]
    assert any(each["aims"] for each in local.document["campaign"]["patterns"].values())


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_a_stopped_campaign_resumes(tmp_path, stop):
    fuzz = "fuzz", "--ops", FOUNDING, "--out", str(tmp_path)

    def stored():
        file = tmp_path / "results.json"
        return sum(json.loads(file.read_text())["counts"].values()) if file.exists() else 0

    command = [LANEWISE, *fuzz, "--time", "120"]
    heed = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # A background job ignores it.
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, env=ENV, preexec_fn=heed) as campaign:
        while not stored():
            assert campaign.poll() is None
            time.sleep(0.1)
        assert "in use" in lanewise(*fuzz).stderr
        campaign.send_signal(stop)
    assert campaign.returncode in (130, -signal.SIGKILL)
    before = stored()
    assert sum(document(*fuzz, "--examples", 50)["counts"].values()) == before + 50
    hashes = (tmp_path / "programs.bin").read_bytes()
    assert len({hashes[at : at + 8] for at in range(0, 8 * (before + 50), 8)}) == before + 50


def test_a_full_disk_loses_nothing(tmp_path, monkeypatch):
    first = verify.fuzz(swapping, ops=BITWISE, examples=40, out=tmp_path)

    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch, pytest.raises(StoreError, match="No space"):
        patch.setattr(os, "fsync", full)
        verify.fuzz(swapping, ops=BITWISE, examples=40, out=tmp_path)
    resumed = verify.fuzz(swapping, ops=BITWISE, examples=10, out=tmp_path)
    assert sum(resumed.counts.values()) == 50
    assert resumed.findings[0]["id"] == first.findings[0]["id"]


def test_a_finding_is_a_folder_that_reproduces_replays_and_can_be_accepted(tmp_path):
    out, known = tmp_path / "out", tmp_path / "known.json"
    tool = editing_output(tmp_path / "an opt", "s/arith.ori/arith.xori/")
    fuzz = "fuzz", "--tool", tool, "--passes=--sccp --cse", "--ops", "arith.ori", "--examples", 30
    found = document(*fuzz, "--out", out)
    [finding] = found["findings"]
    assert (found["status"], finding["blame"]) == (1, "--sccp")
    reproducer = out / "findings" / finding["id"] / "reproducer.mlir"
    assert reproducer.read_text().startswith("// RUN: mlir-opt %s --sccp --cse | not FileCheck")
    assert lanewise("check", reproducer, "--tool", tool).returncode == 1
    assert run(*shlex.split(finding["reproduce"])).returncode == 1

    assert document("replay", out, "--tool", tool)["findings"][0]["id"] == finding["id"]
    fixed = document("replay", out, "--tool", mlir_opt())
    assert (fixed["status"], fixed["findings"], fixed["gone"][0]["now"]) == (0, [], "proved")

    assert lanewise("replay", out, "--tool", tool, "--write-baseline", known).returncode != 1
    again = (*fuzz, "--seed", 5)
    assert lanewise(*again, "--baseline", known).returncode == 0
    assert "other settings" in lanewise("fuzz", "--out", out).stderr


@pytest.mark.parametrize(
    "folder", sorted((ROOT / "tests" / "stored").iterdir()), ids=Path.name.fget
)
def test_a_folder_of_each_format_opens_whole(tmp_path, folder):
    out = shutil.copytree(folder, tmp_path / "out")
    stored = json.loads((out / "results.json").read_text())
    mlir_opt()
    fuzz = "fuzz", "--tool", "mlir-opt-22", "--ops", "arith.remsi", "--target", "shader-full"
    resumed = document(*fuzz, "--examples", 20, "--out", out, "--baseline", out / "baseline.json")
    assert sum(resumed["counts"].values()) == sum(stored["counts"].values()) + 20
    known = {finding["id"] for finding in resumed["findings"] if finding["known"]}
    assert known == {finding["id"] for finding in stored["findings"]} != set()


def test_a_newer_format_is_left_alone(tmp_path):
    (tmp_path / "results.json").write_text('{"format": 2}')
    assert "needs a newer lanewise" in lanewise("fuzz", "--out", tmp_path).stderr
    assert (tmp_path / "results.json").read_text() == '{"format": 2}'


def test_a_sweep_states_its_result_and_maps_the_failures():
    report = verify.sweep("arith.ori", swapping, target="shader")
    sweep, total = report.document["sweep"], sum(report.counts.values())
    assert sweep["statement"].startswith(f"all {total:,} cases: ")
    assert sum(cell["counts"].get("refuted", 0) for cell in sweep["cells"]) == total
    assert sum(finding["count"] for finding in report.findings) == total
