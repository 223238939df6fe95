"""The program as the log has shown it so far, and where in it a new dump belongs."""

from collections import defaultdict
from collections.abc import Iterable

from verify.logs.cuttings import Way
from verify.logs.dumps import Dump
from verify.logs.outline import Piece


def functions_at(ways: Iterable[Way]) -> list[Way]:
    return [each for way in ways for each in way[-1].walk(way[:-1]) if each[-1].has_body]


def _names(way: Way) -> set[str]:
    return {each[-1].name for each in functions_at([way])}


def _likeness(old: Piece, new: Piece) -> tuple[float, float]:
    def overlap(ours: set[str], theirs: set[str]) -> float:
        return len(ours & theirs) / len(ours | theirs or [""])

    ours, theirs = ({f"{x.op} {x.name}" for x in each.inner} for each in (old, new))
    return overlap(_names((old,)), _names((new,))), overlap(ours, theirs)


class World:
    """`top` holds the outermost pieces that were dumped. It has no text of its own."""

    def __init__(self) -> None:
        self.top = Piece("", "", 0, "")
        self._functions: dict[str, list[Way]] = defaultdict(list)

    def places_for(self, dump: Dump) -> list[Way]:
        """What the dump shows anew. For a function alone, each that it may be."""
        piece, roots = dump.piece, self.top.inner
        if dump.header.anchor:
            return [(self.top, root) for root in roots]
        if piece.is_function:
            ways = self._functions.get(piece.name, [])
            return [way for way in ways if way[-1].op == piece.op]
        if piece.name and not piece.inner:  # A module that has lost its last function.
            full = (way for way in self.top.walk() if way[-1].inner)
            return [way for way in full if (way[-1].op, way[-1].name) == (piece.op, piece.name)][:1]
        known = [way for name in _names((piece,)) for way in self._functions.get(name, ())]
        holders = list(dict.fromkeys(way[:2] for way in known))
        around = dict.fromkeys(way[:end] for way in known for end in range(2, len(way)))
        alike = [way for way in around if (way[-1].op, way[-1].name) == (piece.op, piece.name)]
        if len(alike) > 1:
            alike = [max(alike, key=lambda way: _likeness(way[-1], piece))]
        if alike and len(holders) == 1:
            return alike
        if piece.op == "builtin.module":
            emptied = not _names((piece,)) and len(roots) == 1 and not self._has_inner_module
            return [(self.top, roots[0])] if emptied else holders
        # A module that the log has not shown yet takes in the functions that were dumped alone.
        return alike or [
            way for way in holders if _names(way) <= _names((piece,)) and self._fits(way, piece)
        ]

    @staticmethod
    def _fits(way: Way, piece: Piece) -> bool:
        return any((x[-1].op, x[-1].name) == (way[-1].op, way[-1].name) for x in piece.walk())

    @property
    def _has_inner_module(self) -> bool:
        return any(len(way) > 2 and way[-1].op == "builtin.module" for way in self.top.walk())

    def put(self, piece: Piece, places: list[Way]) -> Way:
        around = places[0][:-1] if places else (self.top,)
        if piece.is_function and len(places) == 1:
            around[-1].exchange(places[0][-1], piece)
            ways = self._functions[piece.name]
            if places[0] in ways:
                ways[ways.index(places[0])] = (*around, piece)
                return (*around, piece)
        else:
            around[-1].take_in(piece, [way[-1] for way in places])
        if places:
            self._functions.clear()
        for way in functions_at([(self.top,) if places else (*around, piece)]):
            self._functions[way[-1].name].append(way)
        return (*around, piece)
