"""Shorter forms of a command line's passes."""

import re
import shlex

from verify.tools.mlir_opt.pass_options import PASS, split

_PIPELINE = "--pass-pipeline="
_EMPTY_NEST = re.compile(r"(?<=[(,])\s*[\w.]+\(\s*\)")
_SPARE_COMMA = re.compile(r"(?<=\()\s*,\s*|,\s*(?=[,)])")


def shorter(passes: str) -> list[str]:
    """Each without one pass, from the last. One pass always stays."""
    flags = _joined(split(passes))
    options = [
        [*flags[:at], *rest, *flags[at + 1 :]]
        for at, flag in enumerate(flags)
        for rest in _parts(flag)
    ]
    return [shlex.join(each) for each in reversed(options) if any(map(_is_pass, each))]


def only_printing(passes: str) -> str:
    """The flags under which the same input comes back in generic syntax."""
    return shlex.join([*(x for x in split(passes) if not _is_pass(x)), "--mlir-print-op-generic"])


def _joined(words: list[str]) -> list[str]:
    rest, flags = iter(words), []
    for word in rest:
        name, equals, value = word.lstrip("-").partition("=")
        is_pipeline = name in ("pass-pipeline", "p")
        flags.append(_PIPELINE + (value if equals else next(rest, "")) if is_pipeline else word)
    return flags


def _is_pass(flag: str) -> bool:
    return "unregistered" not in flag


def _parts(flag: str) -> list[list[str]]:
    if not _is_pass(flag):
        return []
    inner = list(PASS.finditer(flag, len(_PIPELINE))) if flag.startswith(_PIPELINE) else []
    if len(inner) < 2:
        return [[]]
    return [[_tidied(flag[: each.start()] + flag[each.end() :])] for each in inner]


def _tidied(pipeline: str) -> str:
    tidy = _EMPTY_NEST.sub("", _SPARE_COMMA.sub("", pipeline))
    return pipeline if tidy == pipeline else _tidied(tidy)
