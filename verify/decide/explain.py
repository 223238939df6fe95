"""What a finding needs besides its verdict: the pass to blame, our lowering, and a real run."""

import shlex
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from verify.decide.judge import decide_all
from verify.decide.program import Program
from verify.decide.result import Result
from verify.decide.rewriters import BuiltIn, lower_all
from verify.decide.settings import Rewriter, Settings
from verify.tools import pipelines
from verify.tools.mlir_opt import Tool

_QUICK_SECONDS = 1.0


def explain(results: Sequence[Result], rewriter: Rewriter, settings: Settings) -> list[Result]:
    explained = list(results)
    if isinstance(rewriter, Tool) and settings.explain:
        by_passes = defaultdict(list)
        for number, result in enumerate(results):
            if result.is_finding:
                by_passes[result.passes].append(number)
        for passes, numbers in by_passes.items():
            findings = [results[number] for number in numbers]
            blamed = blame(findings, replace(rewriter, passes=passes), settings)
            for number, finding, name in zip(numbers, findings, blamed, strict=True):
                explained[number] = replace(
                    finding, blame=name, reference=reference(finding, settings)
                )
    return [confirmed(result) if settings.confirm else result for result in explained]


def quick(settings: Settings) -> Settings:
    """For a question that only asks whether there is a finding."""
    timeout = min(settings.options.timeout, _QUICK_SECONDS)
    return replace(settings, options=replace(settings.options, timeout=timeout, minimal=False))


def blame(findings: Sequence[Result], tool: Tool, settings: Settings) -> list[str]:
    """For each finding, the first of the tool's passes after which it shows."""
    flags = pipelines.split(tool.pipeline)
    options = [flag for flag in flags if "unregistered" in flag]
    passes = [flag for flag in flags if flag not in options]
    blamed = {}
    programs = dict(enumerate(Program.read(finding.source) for finding in findings))
    for count in range(1, len(passes)):
        prefix = replace(tool, passes=shlex.join(options + passes[:count]))
        results = decide_all(list(programs.values()), prefix, quick(settings)) if programs else ()
        for number, result in zip(list(programs), results, strict=True):
            if result.fails_like(findings[number]):
                blamed[number] = passes[count - 1]
                del programs[number]
    return [blamed.get(number, "".join(passes[-1:])) for number in range(len(findings))]


def reference(finding: Result, settings: Settings) -> str:
    """The built-in rewriter's lowering, where the finding is in a conversion and ours is proved."""
    if "to-spirv" not in finding.passes:
        return ""
    program = Program.read(finding.source).targeting(settings.target)
    [result] = decide_all([program], BuiltIn(), replace(quick(settings), spirv_val=False))
    return lower_all([program], BuiltIn())[0].text() if result.verdict == "proved" else ""


def confirmed(result: Result) -> Result:
    if result.verdict != "refuted":
        return result
    from verify.decide.confirm import confirm
    from verify.dialects.table import standard_table

    source, target = (Program.read(text).placed for text in (result.source, result.target))
    return replace(result, confirmation=confirm(source, target, result.witness, standard_table()))
