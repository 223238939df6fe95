"""Programs cut down to what a reader needs."""

import re
import textwrap

_FUNCTION = re.compile(r'\s*"?(func\.|spirv\.|spv\.|builtin\.)?func\b(?!\.)')
_MODULE = re.compile(r'\s*"?(builtin\.|gpu\.|spirv\.|spv\.)?module\b')
_WRAPPER = re.compile(rf"\s*($|//|[#!}}])|{_MODULE.pattern}")
_TOKEN = re.compile(
    r"(?P<value>[%@][\w$.#-]+)|(?P<type>(?:vector|tensor|memref)<[^<>]*>|(?:[if]|bf)\d+\b|index\b(?!\.))"
    r"|(?P<op>[a-z]+(?:\.\w+)+|return\b)|[#!]?[\w.]+|\s+|."
)
_RETURN = re.compile(r'\s*"?(func\.|std\.|spirv\.|spv\.)?[Rr]eturn')


def ops(program: str) -> list[str]:
    """The lines of a function's body. A lone op needs no `return` to be understood."""
    lines = program.splitlines()
    functions = [line for line in lines if _FUNCTION.match(line)]
    margin = max((_indent(line) for line in functions), default=0)

    def closes_a_region(line: str) -> bool:
        return line.lstrip().startswith("}") and _indent(line) > margin

    kept = [line for line in lines if closes_a_region(line) or not _WRAPPER.match(line)]
    body = [line for line in kept if line not in functions]
    body = body[1:] if body and body[0].lstrip().startswith("^") else body
    computing = [line for line in body if not _RETURN.match(line)]
    if len(functions) != 1 or not computing or " = " in functions[0].partition("{ %")[2]:
        body = kept
    elif len(computing) == 1:
        body = computing
    return textwrap.dedent("\n".join(body)).splitlines()


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def functions(program: str) -> list[str]:
    """The program without its modules, whose target environment would fill the page."""
    lines = [line for line in program.splitlines() if line.strip()]
    opened = [number for number, line in enumerate(lines) if _MODULE.match(line)]
    if opened and all(lines[number].rstrip().endswith("{") for number in opened):
        inner = lines[opened[-1] + 1 : -len(opened)]
        lines = inner if any(map(_FUNCTION.match, inner)) else lines
    return textwrap.dedent("\n".join(lines)).splitlines()


def function(program: str, name: str) -> list[str]:
    """The lines of one function of a printed program, or else of all of them."""
    lines = program.splitlines()
    own = re.compile(rf'(?:@|sym_name = )"?{re.escape(name)}"?[(,}}]')
    for start, head in enumerate(lines):
        if _FUNCTION.match(head) and own.search(head):
            margin = head[: _indent(head)]
            ends = (n for n in range(start, len(lines)) if lines[n].startswith(f"{margin}}}"))
            return [line.removeprefix(margin) for line in lines[start : next(ends, start) + 1]]
    return functions(program)


def tokens(line: str) -> list[tuple[str, str]]:
    """The line in pieces, each with its kind: `value`, `op`, `type` or nothing."""
    return [(found.lastgroup or "", found[0]) for found in _TOKEN.finditer(line)]


def defines(line: str, op: str) -> bool:
    """Whether the line is that op. Its results and name tell, whatever the syntax after them."""
    results, _, rest = op.partition(" = ")
    if not rest:
        return bool(op) and line.strip() == op
    return line.strip().replace('"', "").startswith(f"{results} = {_name(rest)}")


def _name(op: str) -> str:
    return re.split(r"[\s(]", op.replace('"', ""))[0]


def clipped(lines: list[str], most: int | None) -> list[str]:
    if most is None or len(lines) <= most + 1:
        return lines
    return [*lines[:most], f"… {len(lines) - most:,} more lines"]
