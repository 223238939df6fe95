"""One function cut out of a dump, with the modules around it and all that it refers to."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Mapping
from functools import lru_cache
from textwrap import indent

from verify.ir.errors import MAX_FILE_BYTES, Source
from verify.ir.text.anonymous import anonymous
from verify.ir.text.symbols import symbols_in
from verify.logs.dumps import RESOURCES
from verify.logs.outline import Piece
from verify.records import frozen

Way = tuple[Piece, ...]
"""The pieces around one, outermost first, and then itself."""

_ALIAS = re.compile(r"[#!][\w$.-]+")


@frozen
class Cutting(Source):
    """Text put together from parts of a log, whose errors point into that log."""

    starts: tuple[int, ...] = ()
    lines: tuple[int, ...] = ()

    def line(self, offset: int) -> int:
        part = max(bisect_right(self.starts, offset) - 1, 0)
        return self.lines[part] + self.text.count("\n", self.starts[part], offset)


@lru_cache(maxsize=256)
def _mentions(text: str) -> list[str]:
    return symbols_in(text)


def needed(way: Way) -> list[Piece]:
    """The function, and then its neighbours that it refers to, or that are about it."""
    pieces, seen = [way[-1]], set[str]()
    neighbours = way[-2].named if len(way) > 1 else {}
    for piece in pieces:
        for name in _mentions(piece.text) if piece.text.count("@") > 1 else [piece.name]:
            if name not in seen:
                seen.add(name)
                pieces += [each for each in neighbours.get(name, ()) if each is not way[-1]]
    return pieces


@frozen
class Unit:
    """`levels` holds, for each module of the way, the pieces in it that the function needs."""

    around: Way
    levels: tuple[list[Piece], ...]

    @staticmethod
    def at(way: Way) -> "Unit":
        name = way[-1].name
        outer = ([x for x in each.named.get(name, ()) if not x.is_function] for each in way[:-2])
        return Unit(way[:-1], (*outer, needed(way)))

    @property
    def function(self) -> Piece:
        return self.levels[-1][0]

    @property
    def pieces(self) -> list[Piece]:
        return [piece for level in self.levels for piece in level]

    def is_like(self, other: "Unit") -> bool:
        """Whether both say the same, whatever their aliases and the names of their values."""
        return _are_alike(self.pieces, other.pieces)

    def moved_ops(self, other: "Unit") -> frozenset[str]:
        """Those beside the functions, such as globals, that are not alike in both."""
        ops = {piece.op for piece in self.pieces + other.pieces if not piece.is_function}
        return frozenset(
            op
            for op in ops
            if not _are_alike(*([x for x in each.pieces if x.op == op] for each in (self, other)))
        )

    def cutting(self, file: str) -> Cutting:
        parts = list(self._parts())
        aliases: dict[str, str] = {}
        for piece, text in parts:
            _gather(text, piece.aliases, aliases)
        resources = self.function.aliases.get(RESOURCES, "")
        text, starts, lines = "".join(f"{k} = {v}\n" for k, v in aliases.items()), [0], [1]
        for piece, part in parts:
            starts.append(len(text))
            lines.append(piece.line)
            text += part + "\n"
        text += resources if "dense_resource" in text else ""
        return Cutting(text, file, 1, tuple(starts), tuple(lines))

    def _order(self, piece: Piece) -> tuple[bool, bool]:
        """As in the dump, but with the function before the other functions."""
        is_later = piece.is_function or piece.line > self.function.line
        return is_later, piece is not self.function

    def _parts(self) -> Iterator[tuple[Piece, str]]:
        modules = [piece for piece in self.around if piece.text]
        depth = 0
        for module, level in zip(self.around, self.levels, strict=True):
            if module.text:
                yield module, indent(module.text, "  " * depth)
                depth += 1
            for piece in sorted(level, key=self._order):
                yield piece, indent(piece.text, "  " * depth)
        for depth, module in reversed(list(enumerate(modules))):
            yield module, indent(module.tail, "  " * depth)


def _gather(text: str, defined: Mapping[str, str], used: dict[str, str]) -> None:
    """The aliases that the text needs. A dump defines each before those that use it."""
    wanted = set(_ALIAS.findall(text)) if defined else set()
    found = []
    for name in reversed(list(defined)) if wanted else ():
        if name in wanted:
            found.append(name)
            wanted.update(_ALIAS.findall(defined[name]))
    used.update((name, defined[name]) for name in reversed(found) if name not in used)


def _are_alike(ours: list[Piece], theirs: list[Piece]) -> bool:
    return len(ours) == len(theirs) and all(map(is_like, ours, theirs))


def is_like(ours: Piece, theirs: Piece) -> bool:
    if ours.text == theirs.text and ours.aliases == theirs.aliases:
        return True
    before, after = _written_out(ours), _written_out(theirs)
    return before == after or anonymous(before, symbols=False) == anonymous(after, symbols=False)


def _written_out(piece: Piece) -> str:
    """A dump of a function alone has no aliases, and those of a module are numbered anew."""
    used: dict[str, str] = {}
    _gather(piece.text, piece.aliases, used)

    def written(text: str) -> str:
        return _ALIAS.sub(lambda found: used.get(found[0], found[0]), text)

    for name, text in used.items():
        longer = written(text)
        used[name] = longer if len(longer) < MAX_FILE_BYTES >> 10 else str(hash(longer))
    resources = piece.aliases.get(RESOURCES, "") if "dense_resource" in piece.text else ""
    return (written(piece.text) if used else piece.text) + resources
