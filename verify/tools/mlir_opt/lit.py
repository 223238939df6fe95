"""Lit tests as data: their chunks, and the passes on their RUN lines. Nothing in them is run."""

import re
import shlex
from collections.abc import Iterator
from itertools import takewhile

from verify.ir.errors import LimitError, ReadError, Source
from verify.tools.mlir_opt.compiler import Compiler
from verify.tools.mlir_opt.pipelines import pass_name
from verify.tools.process import ToolError

_MARKER = re.compile(r"^[ \t]*//[ \t]?-----[ \t\r]*$", re.M)
_RUN = re.compile(r"^[ \t\ufeff]*//+[ \t]*RUN:((?:.*\\[ \t\r]*\n[ \t]*//[ \t]*RUN:)*.*)", re.M)
_COMMENT = re.compile(r"//.*")
_MAX_RUN_LINE = 2**16
_CONTINUED = re.compile(r"\\\s*//[ \t]*RUN:")
_OPT = re.compile(r"opt\b[\d.-]*}?$")
_KEPT_OPTIONS = ("pass-pipeline", "allow-unregistered-dialect")
_LIT_OPTIONS = ("split-input-file", "verify-diagnostics", "o")
_NAMES_A_FILE = re.compile(r"(?:file|filename|path|paths|dir)=")


def chunks(source: Source) -> Iterator[Source]:
    start, line = 0, source.first_line
    for marker in _MARKER.finditer(source.text) if "-----" in source.text else ():
        text = source.text[start : marker.start()]
        yield Source(text, source.name, line)
        start, line = marker.end(), line + text.count("\n")
    yield Source(source.text[start:], source.name, line)


def expects_error(chunk: Source) -> bool:
    return "expected-error" in chunk.text and any(
        "expected-error" in comment[0] for comment in _COMMENT.finditer(chunk.text)
    )


def run_lines(source: Source, compiler: Compiler) -> list[str]:
    """The passes of each RUN line that starts an `opt` tool on this file."""
    found = []
    for line in _RUN.finditer(source.text):
        if len(line[1]) > _MAX_RUN_LINE:
            cause = f"the RUN line is past the limit of {_MAX_RUN_LINE:,} characters"
            raise LimitError(source, line.start(1), cause)
        lexer = shlex.shlex(_CONTINUED.sub(" ", line[1]), posix=True, punctuation_chars=True)
        lexer.whitespace_split, lexer.commenters = True, ""
        try:
            words = list(lexer)
        except ValueError as error:
            raise ReadError(source, line.start(1), f"cannot read the RUN line: {error}") from None
        stages = list(takewhile(lambda stage: stage and _OPT.search(stage[0]), _stages(words)))
        try:
            if stages:
                found.append(
                    passes_among([word for stage in stages for word in stage[1:]], compiler)
                )
        except Refused as refusal:
            raise ReadError(source, line.start(1), str(refusal)) from None
    return found


class Refused(ToolError):
    """A flag that a file may not give to the tool."""


def passes_among(words: list[str], compiler: Compiler) -> str:
    """The passes in a command line that came from a file, and not from the user."""
    flags = [flag for flag in _flags(words) if _is_kept(flag, compiler)]
    for flag in filter(_NAMES_A_FILE.search, flags):
        raise Refused(f"'{flag}' names a file, so it is run only if --passes gives it")
    return shlex.join(flags)


def _stages(words: list[str]) -> Iterator[list[str]]:
    """The commands of the first pipe, without their redirections."""
    stage: list[str] = []
    for word in takewhile(lambda word: word not in (";", "&&", "||", "&"), words):
        if word in ("|", "|&"):
            yield stage
            stage = []
        else:
            stage.append(word)
    yield stage


def _flags(words: list[str]) -> Iterator[str]:
    rest = iter(words)
    for word in rest:
        if word.startswith("-") and word != "-":
            separate = pass_name(word) == "pass-pipeline" and "=" not in word
            yield "--" + word.lstrip("-") + (f"={next(rest, '')}" if separate else "")


def _is_kept(flag: str, compiler: Compiler) -> bool:
    """Only passes are taken: another option could load a plugin or write a file.

    A name that the tool does not list stays if it has no value, so that the tool reports it.
    """
    name = pass_name(flag)
    if name in _KEPT_OPTIONS or name in compiler.pass_names:
        return True
    if name in _LIT_OPTIONS or name in compiler.option_names or name.startswith(("mlir-", "load-")):
        return False
    return "=" not in flag or name.startswith(("test-", "convert-", "canonicalize"))
