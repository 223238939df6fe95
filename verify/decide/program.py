"""One function, cut out of its file with all that it needs, so that it is lowered on its own."""

import re
from dataclasses import dataclass, replace

from strategies.environments import target_env
from verify.check.interpreter import reachable
from verify.dialects.table import standard_table
from verify.ir.attributes import Opaque
from verify.ir.errors import ReadError, Source
from verify.ir.printer import print_module
from verify.ir.program import TARGET_ENV, Function, Module, Placed
from verify.ir.reader import read
from verify.ir.syntax import NEWEST
from verify.ir.types import UNKNOWN, PointerType

_SYMBOL = re.compile(r"@([\w$.]+)")


@dataclass(frozen=True)
class Program:
    """`placed.modules[0]` holds only the function and what it refers to."""

    placed: Placed
    file: str = ""
    line: int = 0

    @staticmethod
    def of(placed: Placed, file: str = "", line: int = 0) -> "Program":
        function = replace(_returning_unused(placed.function), visibility="")
        outer = [m for m in placed.modules if m.kind != "spirv.module" or _fits_spirv(function)]
        items = (function, *_referred(placed))
        modules: list[Module] = []
        for module in reversed(outer):
            others = (item for item in module.others if _is_needed(item, function))
            modules.insert(0, replace(module, items=(*others, *items)))
            items = (modules[0],)  # type: ignore[assignment]
        program = Program(Placed(function, tuple(modules)), file, line)
        return program.targeting(placed.target_env) if placed.target_env else program

    @staticmethod
    def read(text: str) -> "Program":
        """The first function of a text that a strategy or a finding supplied."""
        source = Source(text)
        functions = (p for p in read(source, standard_table()).functions())
        placed = next((p for p in functions if not p.function.is_external), None)
        if placed is None:
            raise ReadError(source, 0, "there is no function")
        return Program.of(placed)

    def targeting(self, target: str) -> "Program":
        """With its own environment, or else `target`, on the module where conversions look."""
        top, *inner = self.placed.modules
        name, _, body = (self.placed.target_env or target_env(target)).partition("<")
        top = replace(top, attributes={**top.attributes, TARGET_ENV: Opaque(name, body[:-1])})
        return replace(self, placed=Placed(self.placed.function, (top, *inner)))

    @property
    def error(self) -> ReadError | None:
        return next((f.error for f in reachable(self.placed) if f.error), None)

    def text(self, version: int = NEWEST) -> str:
        """Raises `Unspellable`."""
        return print_module(self.placed.modules[0], standard_table(), version)


def _fits_spirv(function: Function) -> bool:
    return function.kind == "spirv.func"


def _referred(placed: Placed) -> list[Function]:
    found = {function.name: function for function in reachable(placed)}
    pending = [function for function in found.values() if function.verbatim]
    while pending:
        for name in _SYMBOL.findall(pending.pop().verbatim or ""):
            if name not in found and (sibling := placed.sibling(name)):
                new = [f for f in reachable(sibling) if f.name not in found]
                found |= {function.name: function for function in new}
                pending += new
    return list(found.values())[1:]


def _is_needed(item: Module | str, function: Function) -> bool:
    """A global that the function names, or a module of other things, such as a transform script."""
    if isinstance(item, Module):
        return bool(item.items)
    defined = _SYMBOL.findall(item)[:1]
    used = set(_SYMBOL.findall(function.verbatim or "")) - {function.name}
    return not used.isdisjoint(defined)


def _returning_unused(function: Function) -> Function:
    """A function that returns nothing is made to return the values that it never uses."""
    if function.result_types or function.verbatim or function.error or not function.body:
        return function
    used = {operand for op in function.body for operand in op.operands}
    unused = [
        value
        for op in function.body
        for value in op.results
        if value not in used and value.type != UNKNOWN and not isinstance(value.type, PointerType)
    ]
    if not unused:
        return function
    spirv = function.kind == "spirv.func" and len(unused) == 1
    terminator = standard_table().create(
        "spirv.ReturnValue" if spirv else "func.return", unused, ()
    )
    return replace(
        function,
        kind="spirv.func" if spirv else "func.func",
        attributes={k: v for k, v in function.attributes.items() if k == TARGET_ENV},
        result_types=tuple(value.type for value in unused),
        body=(*function.body[:-1], terminator),
    )
