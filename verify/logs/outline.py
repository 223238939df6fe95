"""A dump cut into functions and what stands around them, by its lines alone.

Most of a log repeats itself, so nothing is parsed until it is known to have changed.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from verify.ir.text.symbols import symbols_in
from verify.records import frozen

_OP = re.compile(r'"?([\w$.]*)')
_NAMED = re.compile(r"[\w$.]+ +(?:(?:public|private|nested) +)?@")
_GENERIC_NAME = re.compile(r'\bsym_name = "(?:[^"\\]|\\.)*"')
_PRIVATE = re.compile(r'[\w.]+ +private\b|".*sym_visibility = "private"', re.S)


@dataclass(eq=False)
class Piece:
    """One op. One that holds functions has `inner` pieces between its `text` and its `tail`.

    `name` is the symbol that it defines or, for such as an execution mode, is about.
    """

    op: str
    name: str
    line: int
    text: str
    aliases: Mapping[str, str] = field(default_factory=dict, repr=False)
    inner: list[Piece] = field(default_factory=list, repr=False)
    tail: str = ""

    @property
    def is_function(self) -> bool:
        return self.op.rpartition(".")[2] == "func"

    @property
    def has_body(self) -> bool:
        breaks = self.text.count("\n")
        return self.is_function and (breaks > 1 or (not breaks and "eturn" in self.text))

    @property
    def is_private(self) -> bool:
        return bool(_PRIVATE.match(self.text))

    @cached_property
    def named(self) -> dict[str, list[Piece]]:
        """The inner pieces, other than those that hold functions."""
        pieces = defaultdict(list)
        for piece in self.inner:
            if not piece.inner:
                pieces[piece.name].append(piece)
        return dict(pieces)

    @cached_property
    def places(self) -> dict[Piece, int]:
        return {piece: place for place, piece in enumerate(self.inner)}

    def exchange(self, old: Piece, new: Piece) -> None:
        """For a piece of the same name. The cost does not grow with the number of others."""
        self.places[new] = place = self.places.pop(old)
        self.inner[place] = new
        self.named[old.name] = [new if each is old else each for each in self.named[old.name]]

    def take_in(self, new: Piece, olds: Sequence[Piece]) -> None:
        gone = set(olds)
        self.inner = [piece for piece in self.inner if piece not in gone] + [new]
        for cached in ("named", "places"):
            vars(self).pop(cached, None)

    def walk(self, around: tuple[Piece, ...] = ()) -> Iterator[tuple[Piece, ...]]:
        """The way to itself and to each piece in it."""
        way = (*around, self)
        yield way
        for piece in self.inner:
            yield from piece.walk(way)


@frozen
class Lines:
    """Those of one op. `ends` has the line that closes each that opens a region."""

    lines: Sequence[str]
    ends: Mapping[int, int]
    first: int
    aliases: Mapping[str, str]

    def piece(self, start: int = 0) -> Piece:
        lines, end = self.lines, self.ends.get(start, start)
        head = lines[start].lstrip()
        op = _OP.match(head)[1]  # type: ignore[index]
        op = "builtin.module" if op == "module" else op
        piece = Piece(op, "", self.first + start, head, self.aliases)
        inner = [] if piece.is_function else list(self._between(start, end))
        if any(each.is_function or each.inner for each in inner):
            piece.inner, piece.tail = inner, lines[end].lstrip()
            if lines[start + 1].lstrip().startswith("^"):
                piece.text += "\n" + lines[start + 1].lstrip()
        else:
            margin = lines[start][: -len(head)]
            piece.text = "\n".join([line.removeprefix(margin) for line in lines[start : end + 1]])
        piece.name = _name(head, lines[end], is_scope=bool(piece.inner) or "module" in op)
        return piece

    def _between(self, start: int, end: int) -> Iterator[Piece]:
        at = start + 1
        while at < end:
            if self.lines[at].lstrip()[:1] not in ("", "^", "}", "/"):
                yield self.piece(at)
                at = self.ends.get(at, at)
            at += 1


def _name(head: str, tail: str, *, is_scope: bool) -> str:
    own = head[0] == '"' and (_GENERIC_NAME.search(head) or _GENERIC_NAME.search(tail))
    if own:
        return symbols_in(own[0])[0]
    if "@" not in head or (is_scope and not _NAMED.match(head)):
        return ""
    return next(iter(symbols_in(head)), "")
