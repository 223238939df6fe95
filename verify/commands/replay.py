"""Deciding stored findings again, with another compiler."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from reports.store import StoreError
from verify.campaign.findings import Finding, worst_first
from verify.decide.explain import explain
from verify.decide.judge import decide_all
from verify.decide.result import Result
from verify.decide.settings import Rewriter, Settings
from verify.ir.text.syntax import NEWEST, OLDEST
from verify.rewriters.program import Program
from verify.tools.mlir_opt import lit, pipelines
from verify.tools.mlir_opt.tool import Tool
from verify.tools.process import ToolError

_HISTORY = ("id", "title", "count", "first_seen", "cause")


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
        if not isinstance(finding.get("source"), str):
            raise StoreError(f"the finding {finding['id']} has no source")
        by_passes[str(finding.get("passes") or "")].append(finding)
    for passes, group in by_passes.items():
        programs = [Program.read(finding["source"]) for finding in group]
        each = rewriter
        try:
            if isinstance(rewriter, Tool) and rewriter.passes is None and passes:
                each = replace(rewriter, passes=_in_version(passes, rewriter))
            results = explain(list(decide_all(programs, each, settings)), each, settings)
        except ToolError as error:
            if each is rewriter:
                raise
            results = [Result("unsupported", str(error))] * len(group)
        for finding, result in zip(group, results, strict=True):
            lacking = result.verdict == "error"  # This compiler does not take the program.
            yield finding, replace(result, verdict="unsupported") if lacking else result


def _in_version(passes: str, tool: Tool) -> str:
    """Stored passes are data, as a RUN line is. One version's conversion stands for another's."""
    for version in range(NEWEST, OLDEST - 1, -1):
        if (theirs := pipelines.full_conversion(version)) in passes:
            passes = passes.replace(theirs, pipelines.full_conversion(tool.version))
            break
    unrolling = pipelines.conversions(tool.version, tool.pass_names)[3:]
    if unrolling and passes in pipelines.UNROLLING_CONVERSIONS:
        return unrolling[0]
    return lit.passes_among(pipelines.split(passes), tool)
