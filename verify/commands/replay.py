"""Deciding stored findings again, with another compiler."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from reports.store import StoreError
from verify.campaign.findings import Finding, worst_first
from verify.campaign.triage.filing import ready_to_file
from verify.decide.explain import explain
from verify.decide.judge import decide_all
from verify.decide.result import Result
from verify.decide.settings import Settings
from verify.refinement.verdict import Verdict
from verify.rewriters.program import Program
from verify.rewriters.protocol import Rewriter
from verify.tools.process import ToolError

_HISTORY = ("id", "title", "count", "first_seen", "cause", "former_ids")


def replay(stored: dict[str, Any], rewriter: Rewriter, settings: Settings) -> dict[str, Any]:
    """`findings` remain and `gone` do not. Each has its new verdict as `now`."""
    remaining, gone, counts = [], [], Counter[str]()
    for finding, result in _decide(stored["findings"], rewriter, settings):
        counts[result.verdict] += 1
        if result.is_finding:
            history = {key: finding[key] for key in _HISTORY if key in finding}
            again = {"target": "", "passes": "", "blame": ""} | result.as_json()
            remaining.append(again | history | {"now": result.verdict})
        else:
            gone.append(finding | {"now": result.verdict, "now_reason": result.reason})
    return {"counts": dict(counts), "findings": worst_first(remaining), "gone": gone}


def _decide(
    findings: list[Finding], rewriter: Rewriter, settings: Settings
) -> Iterator[tuple[Finding, Result]]:
    by_passes = defaultdict(list)
    for finding in findings:
        if not finding.get("source"):
            raise StoreError(f"the finding {finding['id']} has no source")
        by_passes[str(finding.get("passes") or "")].append(finding)
    for passes, group in by_passes.items():
        programs = [Program.read(finding["source"], settings.table) for finding in group]
        try:
            each = rewriter.for_stored(passes)
            results = explain(list(decide_all(programs, each, settings)), each, settings)
            results = ready_to_file(results, each, settings)
        except ToolError as error:
            if not (passes and rewriter.awaits_passes):
                raise
            results = [Result(Verdict.UNSUPPORTED, str(error))] * len(group)
        for finding, result in zip(group, results, strict=True):
            # This compiler does not take the program.
            lacking = result.verdict == Verdict.ERROR and result.obstacle != "internal"
            yield finding, replace(result, verdict=Verdict.UNSUPPORTED) if lacking else result
