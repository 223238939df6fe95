"""What a finding needs before it is filed: its pattern, a crash's stack, and a public report."""

import shlex
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from importlib.resources import files
from typing import Any

from verify.campaign.triage.blaming import patterns
from verify.campaign.triage.causes import Cause
from verify.decide.explain import recurring
from verify.decide.result import Result
from verify.decide.settings import Settings
from verify.logs.steps import PassStep, pipeline_in
from verify.refinement.verdict import Verdict
from verify.rewriters.protocol import Rewriter


def ready_to_file(
    results: Sequence[Result], rewriter: Rewriter, settings: Settings
) -> list[Result]:
    """For results whose pass is blamed already."""
    findings = {n: each for n, each in enumerate(results) if each.is_finding and each.blame}
    blamed = patterns(findings, rewriter, settings)
    return [
        annotated(each, blamed.get(number, ""), rewriter, settings) if number in findings else each
        for number, each in enumerate(results)
    ]


def with_pattern(finding: Result, step: PassStep, tool: Rewriter, settings: Settings) -> Result:
    """For a step of the tool's own log, if its pass alone shows the finding again."""
    flag = f"--pass-pipeline={pipeline_in(tool.version, step.pipeline)}"
    alone = tool.with_passes(shlex.quote(flag))
    is_runnable = step.pipeline and finding.source and settings.explain
    for again in recurring({0: finding}, alone, settings).values() if is_runnable else ():
        [again] = ready_to_file([replace(again, blame=flag)], alone, settings)
        return replace(finding, pattern=again.pattern, stack=again.stack, report=again.report)
    return finding


def annotated(finding: Result, pattern: str, rewriter: Rewriter, settings: Settings) -> Result:
    compiler = rewriter.compiler
    if compiler is None:
        return finding
    finding = replace(finding, pattern=pattern)
    if finding.verdict == Verdict.CRASH and not finding.obstacle:
        finding = replace(finding, stack=compiler.stack(finding.source, finding.passes))
    cause = Cause.of(finding, settings.table)
    fitting = (row for row in _reported() if _fits(row, cause, finding, compiler.major))
    return replace(finding, report=next((row["report"] for row in fitting), ""))


@cache
def _reported() -> list[dict[str, Any]]:
    return tomllib.loads(files(__package__).joinpath("reported.toml").read_text())["causes"]


def _fits(row: Mapping[str, Any], cause: Cause, finding: Result, version: int) -> bool:
    pattern, kind = finding.pattern, finding.witness.get("kind")
    has = {*cause.needs, *cause.manners, *cause.ops, *(x.partition("<")[0] for x in cause.ops)}
    return (
        row["verdict"] == cause.verdict
        and row.get("pattern", "") in (pattern, pattern.partition("<")[0])
        and row.get("pass", cause.blame) == cause.blame
        and {*has, cause.rule, kind}.issuperset(row.get("needs", ()))
        and version <= row.get("until", version)
    )
