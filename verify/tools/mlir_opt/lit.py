"""Lit tests as data: their chunks, and the passes on their RUN lines. Nothing in them is run."""

from __future__ import annotations

import os
import re
import shlex
from collections.abc import Iterator
from itertools import dropwhile, takewhile
from typing import TYPE_CHECKING

from verify.ir.errors import LimitError, ReadError, Source
from verify.tools.confinement import SCRATCH

if TYPE_CHECKING:
    from verify.tools.mlir_opt.compiler import Compiler

_MARKER = re.compile(r"^[ \t]*//[ \t]?-----[ \t\r]*$", re.M)
_DIRECTIVE = re.compile(
    r"^[ \t\ufeff]*//+[ \t]*(RUN|DEFINE|REDEFINE):((?:.*\\[ \t\r]*\n[ \t]*//[ \t]*\1:)*.*)", re.M
)
_COMMENT = re.compile(r"//.*")
_MAX_RUN_LINE = 2**16
_CONTINUED = re.compile(r"\\\s*//[ \t]*\w+:")
_DEFINED = re.compile(r"%\{[\w:-]+\}")
_OPT = re.compile(r"opt\b[\d.-]*}?$")
_PREFIX = re.compile(r"(?:env|timeout|\d+)$|\w+=")
_PATH = re.compile(r"%(?:/?([pSst])|\{/?([pSst])\})(?![a-zA-Z])([^\s,{}()'\"]*)")
_PIPELINE = ("pass-pipeline", "p")
_KEPT_OPTIONS = (*_PIPELINE, "allow-unregistered-dialect")
_LIT_OPTIONS = ("split-input-file", "verify-diagnostics", "o")


def chunks(source: Source) -> Iterator[Source]:
    start, line = 0, source.first_line
    for marker in _MARKER.finditer(source.text) if _is_split(source.text) else ():
        text = source.text[start : marker.start()]
        yield Source(text, source.name, line)
        start, line = marker.end(), line + text.count("\n")
    yield Source(source.text[start:], source.name, line)


def _is_split(text: str) -> bool:
    """A test that is not run in chunks may have one script for all of them."""
    shares_a_script = text.count("transform.with_named_sequence") == 1 and "RUN:" in text
    return "-----" in text and ("split-input-file" in text or not shares_a_script)


def expects_error(chunk: Source) -> bool:
    return "expected-error" in chunk.text and any(
        "expected-error" in comment[0] for comment in _COMMENT.finditer(chunk.text)
    )


def run_lines(source: Source, compiler: Compiler) -> Iterator[tuple[int, str | ReadError]]:
    """For each RUN line that starts an `opt` tool: its offset, and its passes or its fault."""
    defined: dict[str, str] = {}
    for line in _DIRECTIVE.finditer(source.text):
        text, offset = _CONTINUED.sub(" ", line[2]), line.start(2)
        if line[1] != "RUN":
            name, _, value = text.partition("=")
            defined[name.strip()] = value.strip()
        elif len(text := _expanded(text, defined)) > _MAX_RUN_LINE:
            cause = f"the RUN line is past the limit of {_MAX_RUN_LINE:,} characters"
            yield offset, LimitError(source, offset, cause)
        else:
            try:
                commands = list(_opt_commands(text))
            except ValueError as error:
                yield offset, ReadError(source, offset, f"cannot read the RUN line: {error}")
                continue
            for words in commands:
                yield offset, passes_among([_with_paths(w, source.name) for w in words], compiler)


def passes_among(words: list[str], compiler: Compiler) -> str:
    """The passes in a command line that came from a file, and not from the user."""
    return shlex.join(flag for flag in _flags(words) if _is_kept(flag, compiler))


def _expanded(text: str, defined: dict[str, str]) -> str:
    """As in lit, a definition may use those before it."""
    for name in reversed(defined):
        if len(text) + text.count(name) * len(defined[name]) > 2 * _MAX_RUN_LINE:
            return text.ljust(_MAX_RUN_LINE + 1)
        if _DEFINED.fullmatch(name):
            text = text.replace(name, defined[name])
    return text


def _with_paths(word: str, file: str) -> str:
    """`%s` is the file, `%p` and `%S` its folder, and `%t` a place to write."""
    folder = os.path.dirname(file) or "."
    places = {"s": file, "p": folder, "S": folder, "t": f"{SCRATCH}/t"}

    def path(found: re.Match[str]) -> str:
        whole = places[found[1] or found[2]] + found[3]
        return f'"{whole}"' if re.search(r"[\s,]", whole) else whole

    return _PATH.sub(path, word) if word.startswith("-") or "(" in word else word


def _opt_commands(line: str) -> Iterator[list[str]]:
    """For each pipe that starts with `opt` tools, all of their arguments."""
    lexer = shlex.shlex(line, posix=True, punctuation_chars=True)
    lexer.whitespace_split, lexer.commenters = True, ""
    for pipe in _parts(list(lexer), (";", "&&", "||", "&")):
        stages = [list(dropwhile(_PREFIX.match, each)) for each in _parts(pipe, ("|", "|&"))]
        stages = stages[1:] if stages[0] == ["cat", "%s"] else stages
        opts = list(takewhile(lambda stage: stage and _OPT.search(stage[0]), stages))
        if opts:
            yield [word for stage in opts for word in stage[1:]]


def _parts(words: list[str], separators: tuple[str, ...]) -> list[list[str]]:
    parts: list[list[str]] = [[]]
    for word in words:
        if word in separators:
            parts.append([])
        else:
            parts[-1].append(word)
    return parts


def _flags(words: list[str]) -> Iterator[str]:
    rest = iter(words)
    for word in rest:
        name, equals, value = word.lstrip("-").partition("=")
        if word.startswith("-") and name in _PIPELINE:
            yield f"--pass-pipeline={value if equals else next(rest, '')}"
        elif word.startswith("-") and name:
            yield f"--{name}{equals}{value}"


def _is_kept(flag: str, compiler: Compiler) -> bool:
    """Only passes are taken: another option could load a plugin.

    A name that the tool does not list stays if it has no value, so that the tool reports it.
    """
    name = flag.lstrip("-").partition("=")[0]
    if name in _KEPT_OPTIONS or name in compiler.pass_names:
        return True
    if name in _LIT_OPTIONS or name in compiler.option_names or name.startswith(("mlir-", "load-")):
        return False
    return "=" not in flag or name.startswith(("test-", "convert-", "canonicalize"))
