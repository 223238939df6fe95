"""Reading passes and their options as LLVM does, from flags or from a `--pass-pipeline`."""

import re
import shlex
from collections.abc import Iterator, Mapping
from functools import cache

from verify.tools.process import ToolError

PassOptions = Mapping[str, str]

_QUOTED = r"""'[^']*'|"[^"]*\""""
_BRACED = rf"\{{(?:{_QUOTED}|\{{[^{{}}]*\}}|[^{{}}])*+\}}"
PASS = re.compile(rf"([\w.-]++)\s*+({_BRACED})?+(?!\s*\()")
_OPTION = re.compile(rf"([\w-]+)(?:\s*=((?:{_QUOTED}|{_BRACED}|\S)*))?")
_TRUE = ("", "true", "True", "TRUE", "1")


def split(passes: str) -> list[str]:
    try:
        return shlex.split(passes)
    except ValueError as error:
        raise ToolError(f"cannot read the passes {passes!r}: {error}") from None


def pass_name(flag: str) -> str:
    """The name of a flag, or of the pass in a pipeline that has only one."""
    name, _, value = flag.lstrip("-").partition("=")
    inner = PASS.findall(value) if name == "pass-pipeline" else ()
    return inner[0][0] if len(inner) == 1 else name


@cache
def passes_in(passes: str) -> tuple[tuple[str, PassOptions], ...]:
    """Each pass of a command line, in order, with the options that are written."""
    return tuple((name, _options(written)) for name, written in _written(split(passes)))


def flag_option(options: PassOptions, name: str) -> bool:
    """A boolean option that is false by default."""
    return options.get(name) in _TRUE


def _written(words: list[str]) -> Iterator[tuple[str, str]]:
    rest = iter(words)
    for word in rest:
        name, equals, value = word.lstrip("-").partition("=")
        if name in ("pass-pipeline", "p"):
            yield from PASS.findall(value if equals else next(rest, ""))
        else:
            yield name, value


def _options(written: str) -> PassOptions:
    """The last value counts."""
    return {name: _bare(value) for name, value in _OPTION.findall(_bare(written))}


def _bare(value: str) -> str:
    is_wrapped = value[:1] + value[-1:] in ("{}", "''", '""')
    return value[1:-1].strip() if is_wrapped else value
