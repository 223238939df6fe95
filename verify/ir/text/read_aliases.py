"""Type and attribute aliases, and the bounds on what they may expand to."""

from collections.abc import Callable
from typing import Any, NamedTuple

from verify.ir.errors import LimitError, Source
from verify.ir.text.cursor import Cursor

_MAX_GROWTH_OF_ALIAS = 2**18
_MAX_GROWTH_OF_FILE, _GROWTH_PER_CHARACTER = 2**21, 32


class _Alias(NamedTuple):
    value: Any
    size: int  # of its text, with every alias in it written out
    depth: int


class AliasReader(Cursor):
    def __init__(self, source: Source) -> None:
        super().__init__(source)
        self._aliases: dict[str, _Alias] = {}

    def define_alias(self, name: str, read: Callable[[], Any], at: int) -> None:
        if name in self._aliases:
            raise self.fail(f"redefinition of the alias '{name}'", at)
        start, before, self.deepest = self.at, self.growth, self.depth
        value = read()
        growth = self.growth - before
        if growth > _MAX_GROWTH_OF_ALIAS:
            cause = f"{name} expands past the limit of {_MAX_GROWTH_OF_ALIAS:,} characters"
            raise LimitError(self.source, at, cause)
        self._aliases[name] = _Alias(value, self.end - start + growth, self.deepest - self.depth)

    def expand(self, name: str, at: int) -> Any:
        alias = self._aliases.get(name)
        if alias is None:
            raise self.fail(f"undefined alias '{name}'", at)
        self.reach(self.depth + alias.depth)
        self.grow(alias.size, at)
        return alias.value

    def grow(self, size: int, at: int) -> None:
        """Count a shorthand that stands for `size` characters."""
        self.growth += size
        allowed = _MAX_GROWTH_OF_FILE + _GROWTH_PER_CHARACTER * len(self.text)
        if self.growth > allowed:
            cause = f"the file expands past the limit of {allowed:,} characters"
            raise LimitError(self.source, at, cause)
