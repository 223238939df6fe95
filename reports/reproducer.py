"""A finding as a lit test, which fails for as long as the compiler has the fault."""

import re
import shlex
from collections.abc import Iterator

from reports import document as doc
from reports import witness
from reports.document import Record, joined

_DIRECTIVE = re.compile(
    r"\b(RUN|REQUIRES|XFAIL|UNSUPPORTED|(?:RE)?DEFINE|ALLOW_RETRIES|COM|WRONG(?:-[\w-]+)?):"
)
_END = re.compile(r"\bEND\.")
_OUTSIDE_FUNCTIONS = re.compile(r"(?:builtin\.)?module\b|[#!]|//|\}?$")
_HANG_SECONDS = 10


def lit_test(finding: Record) -> str:
    """A tool that dies fails by itself. Any other output is wrong for as long as it is the same."""
    wrong = list(_wrong_lines(finding)) if finding.get("passes") else []
    run = _run_line(finding) + " | not FileCheck %s --check-prefix=WRONG" * bool(wrong)
    why = "// The compiler gives this, which is wrong. The test passes once it gives anything else."
    return joined([run, _program(finding), wrong and "\n".join([why, *wrong])], "\n\n") + "\n"


def plain(finding: Record) -> str:
    """Only the passes and the program."""
    return f"{_run_line(finding)}\n\n{_program(finding)}\n"


def compiler_command(finding: Record, path: str) -> str:
    """Needs nothing of lanewise. Empty where no compiler ran."""
    tool, passes = finding.get("tool"), finding.get("passes")
    if not (tool and passes):
        return ""
    words = [tool] if "/" in tool and " -" not in tool else shlex.split(tool)
    return shlex.join([*words, path, *shlex.split(passes)])


def _run_line(finding: Record) -> str:
    tool, passes = finding.get("tool", ""), finding.get("passes", "")
    if not passes:  # Then there is no compiler to run.
        pair = "%s" if tool == "built-in" or not finding.get("target") else "%s %S/target.mlir"
        return f"// RUN: lanewise check {pair}"
    name = "iree-opt" if "iree" in tool.rpartition("/")[2] or "iree-" in passes else "mlir-opt"
    limit = f"timeout {_HANG_SECONDS} " * (finding.get("obstacle") == "hung")
    flags = doc.one_line(shlex.join(shlex.split(passes))).replace("%", "%%")
    return f"// RUN: {limit}{name} %s {flags}"


def _program(finding: Record) -> str:
    """Under what is known of it."""
    shown = doc.printable(finding)
    version = joined([shown.get("tool"), shown.get("tool_version")], " ")
    said = [
        joined([shown["verdict"], version and f"on {version}"], " "),
        *doc.reason(shown).splitlines(),
        *witness.lines(shown.get("witness") or {}),
        *(f"{key}: {shown[key]}" for key in ("pattern", "report") if shown.get(key)),
    ]
    notes = "".join(f"// {line}".rstrip() + "\n" for text in said for line in text.splitlines())
    notes = _END.sub("END", _DIRECTIVE.sub(r"\1 -", notes))
    # In a program, these can stand only in a string or a comment, where `\3A` is a colon.
    return notes + "\n" + _DIRECTIVE.sub(r"\1\\3A", finding.get("source", "")).rstrip()


def _wrong_lines(finding: Record) -> Iterator[str]:
    target = finding.get("target", "")
    is_rejected = finding["verdict"] != "refuted" and re.search(r'^"\w*\.?module"', target, re.M)
    follows = False
    for line in map(str.strip, () if is_rejected else target.splitlines()):
        if _OUTSIDE_FUNCTIONS.match(line):
            follows = False
        else:
            yield f"// WRONG{'-NEXT' * follows}: {_literal(line)}{{{{$}}}}"
            follows = True


def _literal(line: str) -> str:
    """FileCheck would take doubled brackets for a pattern."""
    line = re.sub(r"\[{2,}|\{{2,}", lambda run: "{{" + re.escape(run[0]) + "}}", line)
    line = _END.sub("END{{.}}", _DIRECTIVE.sub(r"\1{{:}}", line))
    return line.removesuffix("{") + "{{\\{}}" * line.endswith("{")
