"""From the lines of a draft to the text of a module, without the lines that are dead."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from strategies.types import Dims, Type

_VALUE = re.compile(r"%\d+")
_BLOCK = re.compile(r"\^bb\d+")
_OP = re.compile(r"^ *(?:%[%\d, ]+ = )?([a-z]+\.[\w.]+)", re.MULTILINE)
_ENDS_OF_REGIONS = re.compile(r".*\.(yield|atomic_yield|return|condition|reduce|in_parallel|merge)")


class Operand(NamedTuple):
    name: str
    type: Type

    def __str__(self) -> str:
        return self.name


class Line(NamedTuple):
    """An op, with its regions."""

    text: str
    defines: tuple[str, ...]
    """The line is live when one of these values is."""
    acts: bool = False
    """It writes to a buffer, and so is always live."""


class Listing(NamedTuple):
    text: str
    ops: tuple[str, ...]
    """In order, without those that only end a region."""
    types: tuple[Type, ...]


def listed(items: Iterable[object]) -> str:
    return ", ".join(map(str, items))


def types_of(values: Iterable[Operand]) -> str:
    return listed(value.type for value in values)


def with_types(values: Sequence[Operand]) -> str:
    """As a terminator lists its operands."""
    return f"{listed(values)} : {types_of(values)}" if values else ""


def declared(values: Iterable[Operand]) -> str:
    return listed(f"{value}: {value.type}" for value in values)


def block(lines: Sequence[Line], end: str) -> str:
    """The lines that `end` or an effect needs and then `end`, each indented on a new line."""
    live, kept = set(_VALUE.findall(end)), [end.rstrip()] if end else []
    for line in reversed(lines):
        if line.acts or not live.isdisjoint(line.defines):
            live.update(_VALUE.findall(line.text))
            kept.append(line.text)
    text = "".join(f"\n{line}" for line in reversed(kept))
    return text.replace("\n", "\n  ").replace("\n  ^", "\n^")


def _numbered(pattern: re.Pattern[str], text: str, stem: str) -> str:
    names = {old: f"{stem}{n}" for n, old in enumerate(dict.fromkeys(pattern.findall(text)), 1)}
    return pattern.sub(lambda match: names[match[0]], text) if names else text


class Frame(NamedTuple):
    """What surrounds a function's body."""

    environment: str
    """As an attribute."""
    symbols: dict[str, str]
    """The functions and globals that the body may name."""
    workgroup: Dims | None
    """Its size, if the function is a kernel."""

    def around(self, signature: str, result: Operand | None, body: str) -> str:
        named = [text for name, text in self.symbols.items() if re.search(rf"{name}\b", body)]
        attributes = f"spirv.target_env = {self.environment}"
        if self.workgroup is None:
            head = f"func.func @f({signature}){f' -> {result.type}' if result else ''}"
        else:
            abi = f"#spirv.entry_point_abi<workgroup_size = {list(self.workgroup)}>"
            head = f"gpu.func @f({signature}) kernel attributes {{spirv.entry_point_abi = {abi}}}"
        members = "\n".join([f"{head} {{{body}\n}}", *named]).replace("\n", "\n  ")
        if self.workgroup is not None:
            attributes = f"gpu.container_module, {attributes}"
            members = f"gpu.module @kernels {{\n  {members}\n}}".replace("\n", "\n  ")
        return f"module attributes {{{attributes}}} {{\n  {members}\n}}\n"


def listing(
    lines: Sequence[Line],
    result: Operand | None,
    values: Sequence[Operand],
    arguments: set[str],
    frame: Frame,
) -> Listing:
    """Values and blocks are named in the order of their first use."""
    end = "return" if frame.workgroup is None else "gpu.return"
    body = block(lines, f"{end} {with_types([result] if result else [])}")
    used = [values[int(name[1:])] for name in dict.fromkeys(_VALUE.findall(body))]
    given = [value for value in used if value.name in arguments]
    defined = (value for value in used if value.name not in arguments)
    names = {value.name: f"%arg{n}" for n, value in enumerate(given)}
    names |= {value.name: f"%{n}" for n, value in enumerate(defined)}
    signature = listed(f"{names[value.name]}: {value.type}" for value in given)
    body = _numbered(_BLOCK, _VALUE.sub(lambda match: names[match[0]], body), "^bb")
    ops = tuple(op for op in _OP.findall(body) if not _ENDS_OF_REGIONS.fullmatch(op))
    return Listing(frame.around(signature, result, body), ops, tuple(v.type for v in used))
