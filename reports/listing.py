"""Programs cut down to what a reader needs."""

import re
import textwrap

_FUNCTION = re.compile(r'\s*"?(func\.|spirv\.|spv\.|builtin\.)?func\b')
_WRAPPER = re.compile(r'\s*($|//|[#!}]|"?(builtin\.|gpu\.|spirv\.|spv\.)?module\b)')
_RETURN = re.compile(r'\s*"?(func\.|std\.|spirv\.|spv\.)?[Rr]eturn')


def ops(program: str) -> list[str]:
    """The lines of a function's body. A lone op needs no `return` to be understood."""
    lines = program.splitlines()
    functions = [line for line in lines if _FUNCTION.match(line)]
    kept = [line for line in lines if not _WRAPPER.match(line)]
    body = [line for line in kept if line not in functions]
    computing = [line for line in body if not _RETURN.match(line)]
    if len(functions) != 1 or not computing or " = " in functions[0].partition("{ %")[2]:
        body = kept
    elif len(computing) == 1:
        body = computing
    return textwrap.dedent("\n".join(body)).splitlines()


def clipped(lines: list[str], most: int | None) -> list[str]:
    if most is None or len(lines) <= most + 1:
        return lines
    return [*lines[:most], f"… {len(lines) - most:,} more lines"]
