"""A campaign outlives a tool that hangs, fails or rejects, and a cluster that is lost."""

import json
import math
import re
import threading
from dataclasses import replace

import pytest
from support.command_line import failing_on, function, script
from support.helpers import mlir_opt

import verify
from reports.store import StoreError
from verify.campaign import fuzz, workers
from verify.campaign.identity import require_same
from verify.campaign.triage.triaging import Triage
from verify.commands.job import Job
from verify.decide.result import Result
from verify.decide.settings import Settings
from verify.refinement.verdict import Verdict

OPS = ["arith.addi", "arith.muli"]
ASKED = 'case "$1" in --version|--help) exec mlir-opt-22 "$@";; esac'


def run(tool, examples=25, **options):
    mlir_opt()
    return verify.fuzz(verify.Tool(tool, "--canonicalize"), ops=OPS, examples=examples, **options)


def test_a_campaign_gives_up_a_batch_at_its_first_hang(tmp_path):
    hangs = "echo 'Pass Manager with' >&2; sleep 600"
    tool = verify.Tool(failing_on(tmp_path / "opt", "muli", hangs), "--cse", timeout=2)
    outputs = tool.until(math.inf).rewrite([function("f", "muli")] * 30)
    assert [each.obstacle for each in outputs] == ["hung"] + ["late"] * 29


@pytest.mark.parametrize("trusts", [False, True])
def test_a_crash_among_others_is_repeated_unless_it_is_trusted(tmp_path, trusts):
    once = tmp_path / "once"
    dies = f"[ -e {once} ] || {{ touch {once}; echo 'Pass Manager with' >&2; kill -SEGV $$; }}"
    tool = verify.Tool(failing_on(tmp_path / "opt", "muli", dies), "--cse")
    outputs = tool.until(math.inf, trusts_crashes=trusts).rewrite([function("f", "muli")] * 3)
    assert [each.failure for each in outputs] == ["crash" if trusts else None, None, None]


def test_nothing_starts_long_after_the_deadline(tmp_path):
    tool = verify.Tool(failing_on(tmp_path / "opt", "muli", "sleep 600"), "--cse", timeout=600)
    outputs = tool.until(1).rewrite([function("f", "muli")] * 3)
    assert [each.obstacle for each in outputs] == ["late"] * 3


def test_a_hang_is_stored_though_there_is_no_time_to_shrink_it(tmp_path, monkeypatch):
    monkeypatch.setattr(Triage, "_is_late", True)
    hangs = "echo 'Pass Manager with' >&2; sleep 600"
    tool = verify.Tool(failing_on(tmp_path / "opt", "muli", hangs), "--cse", timeout=2)
    [finding] = verify.fuzz(tool, ops=["arith.muli"], examples=1).findings
    assert (finding["verdict"], finding["blame"]) == ("crash", "--cse")
    assert "hung" in finding["reason"]


def test_the_hangs_of_one_of_many_passes_are_one_cause():
    triage = Triage(verify.Tool(mlir_opt()), Settings(), [], math.inf)
    hang = Result(Verdict.CRASH, passes="--cse", blame="--cse", obstacle="hung")
    first, second = (
        triage._cause(replace(hang, source=function("f", op))) for op in ("addi", "muli")
    )
    assert first.essence().explains(second, "--cse")
    assert not first.essence().explains(second, "--sccp")


@pytest.mark.parametrize("deaths", [20, 52])
def test_a_short_outage_leaves_no_finding(tmp_path, deaths):
    """It starts after the first trivial program. The shorter one is over before the next."""
    log = tmp_path / "runs"
    dies = f"echo >> {log}; n=$(wc -l < {log}); ((2 < n && n <= {deaths + 2})) && kill -9 $$"
    report = run(script(tmp_path / "opt", f'{ASKED}\n{dies}\nexec mlir-opt-22 "$@"'))
    assert (report.counts, report.findings) == ({"proved": 25}, [])


def test_a_tool_that_stays_down_ends_the_run(tmp_path, monkeypatch):
    monkeypatch.setattr(fuzz, "_FIRST_OUTAGE_SECONDS", 0.1)
    with pytest.warns(UserWarning, match="even on a trivial program: it died of signal 9"):
        report = run(script(tmp_path / "opt", f"{ASKED}\nkill -9 $$"))
    assert (report.findings, report.exit_status()) == ([], 3)


def test_a_crash_that_repeats_is_stored(tmp_path):
    report = run(failing_on(tmp_path / "opt", "muli*muli", "kill -9 $$"))
    assert {finding["verdict"] for finding in report.findings} == {"crash"}


def test_a_resumed_run_of_rejections_is_not_green(tmp_path):
    tool = script(tmp_path / "opt", 'exec mlir-opt-22 "$@"')
    assert run(tool, out=tmp_path / "out").ok
    script(tool, "sed 's/arith\\./arit./' | mlir-opt-22 \"$@\"")
    with pytest.warns(UserWarning, match="every program was rejected.*arit"):
        report = run(tool, out=tmp_path / "out")
    assert (report.counts, report.exit_status()) == ({"proved": 25}, 3)


def test_an_op_that_is_always_rejected_is_named(tmp_path):
    tool = script(tmp_path / "opt", "sed 's/arith.muli/arith.mule/' | mlir-opt-22 \"$@\"")
    with pytest.warns(UserWarning, match="arith.muli was hardly checked"):
        report = run(tool)
    assert report.document["rejected_ops"] == ["arith.muli"]
    assert re.search("(?s)kept rejecting.*arith.muli", report.render())


def test_a_campaign_resumes_with_versions_and_assumptions_that_it_did_not_know():
    earlier = {"tool": "t", "version": 22, "passes": None, "assumptions": ["zero-sign"]}
    now = earlier | {"version": 24, "assumptions": ["race-free", "zero-sign"]}
    require_same(earlier, now)
    knowing = {"offered": {"version": 24, "assumptions": now["assumptions"]}}
    for stored, changed in (
        (earlier, {"assumptions": ["race-free"]}),
        (earlier, {"version": 19}),
        (earlier | knowing, {"version": 22}),
        (earlier | knowing, {"assumptions": ["zero-sign"]}),
    ):
        with pytest.raises(StoreError, match="other settings"):
            require_same(stored, now | changed)


@pytest.mark.parametrize(("lost", "said"), [("workers", "no workers"), ("scheduler", "was lost")])
def test_a_lost_cluster_is_an_error_and_the_campaign_resumes(tmp_path, monkeypatch, lost, said):
    from distributed import LocalCluster

    options = {"host": "127.0.0.1", "protocol": "tcp://", "dashboard_address": None}
    with LocalCluster(n_workers=1, threads_per_worker=1, processes=False, **options) as cluster:
        is_lost = threading.Event()

        def lose(done, total, findings):
            if not is_lost.is_set():
                is_lost.set()
                monkeypatch.setattr(
                    workers, "_SECONDS_WITHOUT_WORKERS", 2 if lost == "workers" else 60
                )
                cluster.scale(0) if lost == "workers" else cluster.close()

        job = Job(rewriter=str, out=tmp_path, progress=lose)
        with pytest.raises(verify.ToolError, match=said):
            job.fuzz(OPS, seconds=600, cluster=cluster.scheduler_address)
    before = sum(json.loads((tmp_path / "results.json").read_text())["counts"].values())
    assert before
    assert verify.fuzz(str, ops=OPS, examples=25, out=tmp_path).counts.get("proved") == before + 25
