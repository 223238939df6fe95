"""What a finding needs besides its verdict: the pass to blame, our lowering, and a real run."""

import shlex
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace

from verify.decide.judge import decide_all
from verify.decide.result import Result
from verify.decide.settings import Settings
from verify.decide.verdicts import confirmed
from verify.refinement.verdict import Verdict
from verify.rewriters.built_in import BuiltIn
from verify.rewriters.pairing import read_target
from verify.rewriters.program import Program
from verify.rewriters.protocol import Rewriter
from verify.tools.mlir_opt import pipelines

_QUICK_SECONDS = 1.0

Findings = dict[int, Result]


def explain(results: Sequence[Result], rewriter: Rewriter, settings: Settings) -> list[Result]:
    explained = list(results)
    if rewriter.pass_names and settings.explain:
        findings = {number: result for number, result in enumerate(results) if result.is_finding}
        focused = findings | with_fewer_conversions(findings, rewriter, settings)
        for passes, group in by_passes(focused, lambda finding: finding.passes).items():
            blamed = _blame(group, rewriter.with_passes(passes), settings)
            for number, name in blamed.items():
                ours = _reference(results[number], settings)
                explained[number] = results[number].but(blame=name, reference=ours)
        silent = {
            n: f for n, f in findings.items() if f.verdict == Verdict.INVALID and not f.target
        }
        for passes, group in by_passes(silent, lambda finding: finding.passes).items():
            tool, sources = rewriter.with_passes(passes), [f.source for f in group.values()]
            for number, text in zip(group, tool.unverified_output(sources), strict=True):
                explained[number] = explained[number].but(target=text)
    return [_confirmed(result, settings) if settings.confirm else result for result in explained]


def by_passes(findings: Findings, passes: Callable[[Result], str]) -> dict[str, Findings]:
    groups: dict[str, Findings] = defaultdict(dict)
    for number, finding in findings.items():
        groups[passes(finding)][number] = finding
    return groups


def recurring(
    findings: Findings, tool: Rewriter, settings: Settings, *, any_rule: bool = False
) -> Findings:
    """The findings that show with this tool and its passes too, as they show there."""
    programs = [Program.read(finding.source, settings.table) for finding in findings.values()]
    again = zip(findings, decide_all(programs, tool, quick(settings)), strict=True)
    return {
        number: result
        for number, result in again
        if result.verdict == findings[number].verdict
        and (any_rule or result.rule == findings[number].rule)
    }


def with_fewer_conversions(findings: Findings, tool: Rewriter, settings: Settings) -> Findings:
    """Those that show with only the conversions of their own dialects."""

    def fewer(finding: Result) -> str:
        dialects = {op.dialect for op in Program.read(finding.source, settings.table).placed.walk()}
        return pipelines.without_idle_conversions(finding.passes, dialects)

    shown: Findings = {}
    for passes, group in by_passes(findings, fewer).items():
        changed = {number: result for number, result in group.items() if result.passes != passes}
        shown |= recurring(changed, tool.with_passes(passes), settings)
    return shown


def quick(settings: Settings) -> Settings:
    """For a question that only asks whether there is a finding."""
    return settings.hurried(min(settings.options.timeout, _QUICK_SECONDS))


def _blame(findings: Findings, tool: Rewriter, settings: Settings) -> dict[int, str]:
    """For each finding, the first of the tool's passes after which it shows."""
    flags = pipelines.split(tool.pipeline)
    options = [flag for flag in flags if "unregistered" in flag]
    passes = [flag for flag in flags if flag not in options]
    blamed: dict[int, str] = {}
    for count in range(1, len(passes)):
        prefix = tool.with_passes(shlex.join(options + passes[:count]))
        pending = {number: result for number, result in findings.items() if number not in blamed}
        blamed |= dict.fromkeys(recurring(pending, prefix, settings), passes[count - 1])
    return dict.fromkeys(findings, "".join(passes[-1:])) | blamed


def _reference(finding: Result, settings: Settings) -> str:
    """The built-in rewriter's lowering, where the finding is in a conversion and ours is proved."""
    if "to-spirv" not in finding.passes:
        return ""
    program = Program.read(finding.source, settings.table).in_environment(settings.environment)
    [result] = decide_all([program], BuiltIn(), replace(quick(settings), spirv_val=False))
    return BuiltIn().lower([program])[0].text() if result.verdict == Verdict.PROVED else ""


def _confirmed(result: Result, settings: Settings) -> Result:
    if result.verdict != Verdict.REFUTED:
        return result
    source = Program.read(result.source, settings.table)
    target = read_target(result.target, source)
    assert target
    return confirmed(result, source.placed, target, settings)
