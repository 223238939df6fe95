"""The command that shows a finding of `check` again."""

import shlex

from verify.campaign.findings import command
from verify.decide.result import Result
from verify.decide.settings import Settings
from verify.rewriters.protocol import Rewriter


def reproduce(
    result: Result, paths: list[str], rewriter: Rewriter, settings: Settings, *, each_pass: bool
) -> str:
    """`paths` is empty where the input was text in hand, or standard input."""
    paths = [f"./{path}" if path.startswith("-") else path for path in paths]
    more = ["--target", settings.environment] if settings.environment else []
    if not result.step:
        return command([*paths, *more], result, settings) if paths else ""
    if not paths:
        return _from_its_texts(result, more, settings)
    more += ["--step", str(result.step)]
    if each_pass:  # The steps of a function that a pass made are among those of its parent.
        more += ["--each-pass", "--function", result.scope or result.function]
        return command([*paths, *more], result, settings)
    more += ["--function", result.function] if result.function else []
    if rewriter.awaits_passes:  # So that the pass is run again.
        more += ["--tool", rewriter.name]
    return command([*paths, *more], {}, settings)


def _from_its_texts(result: Result, more: list[str], settings: Settings) -> str:
    """A log of this one step, on one line."""
    if not result.target:
        return ""
    lines = []
    for moment, text in (("Before", result.source), ("After", result.target)):
        lines.append(f"// -----// IR Dump {moment} Pass ({result.pass_name}) //----- //")
        lines += text.splitlines()
    printing = shlex.join(["printf", r"%s\n", *lines])
    return f"{printing} | {command(['-', *more, '--function', result.function], {}, settings)}"
