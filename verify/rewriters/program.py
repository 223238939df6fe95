"""One function, cut out of its file with all that it needs, so that it is lowered on its own."""

import re
from contextlib import suppress
from dataclasses import replace

from strategies.environments import target_env
from verify.ir.attributes import Opaque
from verify.ir.cutting import cut_out
from verify.ir.errors import ReadError, Source, Unspellable
from verify.ir.program import TARGET_ENV, Function, Placed
from verify.ir.text.cursor import SKIPPED
from verify.ir.text.printer import print_module
from verify.ir.text.reader import read
from verify.ir.text.syntax import DEFAULT_VERSION, NEWEST, OLDEST, OpTable
from verify.records import frozen
from verify.rewriters.exposing import exposed
from verify.semantics.definition import OpDef
from verify.semantics.unmodelled import unmodelled

_PRIVATE = re.compile(r'(?<=func)\s+(?:private|nested)\b|, sym_visibility = "\w+"')
_OP_NAME = re.compile(rf'"?(?<![\w$.%@#!^])([a-z][\w.]*+)(?:"\(|\s++(?=[%@]))|{SKIPPED}')


@frozen
class Program:
    """`placed.modules[0]` holds only the function and what it refers to."""

    placed: Placed
    table: OpTable[OpDef]
    file: str = ""
    line: int = 0

    @staticmethod
    def of(placed: Placed, table: OpTable[OpDef], file: str = "", line: int = 0) -> "Program":
        function = placed.function
        if not (function.callees and _is_recursive(placed)):
            function = exposed(placed, table)
        program = Program(cut_out(placed, _public(function)), table, file, line)
        own = placed.target_env
        return program.in_environment(own) if own else program

    @staticmethod
    def read(text: str, table: OpTable[OpDef]) -> "Program":
        """The first function of a text that a strategy or a finding supplied."""
        source = Source(text)
        functions = (p for p in read(source, table).functions())
        placed = next((p for p in functions if not p.function.is_external), None)
        if placed is None:
            raise ReadError(source, 0, "there is no function")
        return Program.of(placed, table)

    def in_environment(self, environment: str | None) -> "Program":
        """With its own environment, or else this one, on the module where conversions look."""
        return self.moved_to(self.placed.target_env or environment)

    def moved_to(self, environment: str | None) -> "Program":
        text = target_env(environment)
        if self.placed.modules[0].target_env == text:
            return self
        top, *inner = self.placed.modules
        name, _, body = text.partition("<")
        env = Opaque(name, body[:-1])
        top = replace(top, attributes={**top.attributes, TARGET_ENV: env})
        return replace(self, placed=Placed(self.placed.function, (top, *inner)))

    @property
    def error(self) -> ReadError | None:
        for function in self.placed.with_callees():
            if function.error:
                return function.error
        return None

    def text(self, version: int = DEFAULT_VERSION) -> str:
        """Raises `Unspellable`."""
        for item in self.placed.modules[-1].items:
            if (
                isinstance(item, Function)
                and item.verbatim
                and _is_foreign(item.verbatim, self.table, version)
            ):
                raise Unspellable(", ".join(unmodelled(self.placed)))
        return print_module(self.placed.modules[0], self.table, version)

    def shown(self, version: int = DEFAULT_VERSION) -> str:
        """For a finding: if that version cannot spell it, in the newest that can."""
        with suppress(Unspellable):
            return self.text(version)
        for other in range(NEWEST, OLDEST, -1):
            with suppress(Unspellable):
                return print_module(self.placed.modules[0], self.table, other)
        return print_module(self.placed.modules[0], self.table, OLDEST)


def _is_recursive(placed: Placed) -> bool:
    return any(placed.function.name in each.callees for each in placed.with_callees())


def _is_foreign(text: str, table: OpTable[OpDef], version: int) -> bool:
    """Whether text that cannot be respelled has an op under a name that the version lacks."""
    names = set(_OP_NAME.findall(text)) - {"call"}  # Any version takes that for short.
    if names & ({"func.func"} if version < 15 else {"func", "builtin.func"}):
        return True
    forms = filter(None, map(table.spelled.get, names))
    return any(all(not s.since <= version <= s.until for _, s in each) for each in forms)


def _public(function: Function) -> Function:
    """A pass may drop a private function that nothing calls."""
    if not function.visibility:
        return function
    verbatim = function.verbatim and _PRIVATE.sub("", function.verbatim, 1)
    return replace(function, visibility="", verbatim=verbatim)
