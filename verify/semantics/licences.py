"""Float values that may be rounded otherwise, as fast-math flags or a free order allow."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import field
from typing import NamedTuple

from verify.records import dataclass
from verify.terms.floats import Float
from verify.terms.term import Term, all_of, substitute, unknown, variables

Freedoms = frozenset[str]
Doubt = Callable[[], Term]

ROUNDING_FLAGS = frozenset({"reassoc", "contract", "arcp", "afn"})
ORDER = frozenset({"order"})


class Licensed(NamedTuple):
    exact: Term
    freedoms: Freedoms
    reordered: int  # How many operands may come in any order.

    def allows(self, other: Licensed) -> bool:
        return other.freedoms <= self.freedoms and other.reordered <= self.reordered


@dataclass(eq=False)
class Licences:
    """What one run was granted. It is true when there is anything.

    A run computes the IEEE result. A `loose` target puts a variable, a stand-in, in the place of
    each licensed result instead. The source may take that variable only at an op that computes
    the same with at least those freedoms, so a proof in a loose run covers every rounding.
    """

    loose: bool = False
    granted: set[str] = field(default_factory=set)
    approximate: set[Term] = field(default_factory=set)  # More than their order is free.
    stands_for: dict[Term, Licensed] = field(default_factory=dict)
    _stand_ins: dict[Term, list[Term]] = field(default_factory=dict)
    _taken: dict[Term, int] = field(default_factory=dict)
    _pending: Freedoms = frozenset()
    _reordered: int = 0
    _doubts: dict[Term | None, list[Doubt]] = field(default_factory=dict)

    def __bool__(self) -> bool:
        return bool(self.granted)

    def grant(self, value: Term, freedoms: Freedoms, reordered: int = 0) -> None:
        """To the result of the scalar rule that is being applied."""
        self.granted |= freedoms
        self._pending |= freedoms
        self._reordered = max(self._reordered, reordered)
        if freedoms != ORDER:
            self.approximate.add(value)

    def result(self, value: Float, rival: Licences | None, guesses: Mapping[Term, Term]) -> Float:
        """What the scalar rule that was just applied gives. `guesses` are for open choices."""
        if not self._pending:
            return value
        exact = value.value
        licensed = Licensed(exact, self._pending, self._reordered)
        self._pending, self._reordered = frozenset(), 0
        if not self.loose:
            return value
        if rival is None:
            stand_in = unknown(f"loose:{len(self.stands_for)}", exact.width, value.type)
            self.stands_for[stand_in] = licensed
            self._stand_ins.setdefault(exact, []).append(stand_in)
            return Float(stand_in, value.type, computed=True)
        guessed = {x: guesses[x] for x in variables(exact) if x in guesses} if guesses else {}
        exact = substitute(exact, guessed) if guessed else exact
        offered = rival._stand_ins.get(exact, ())
        earned = [each for each in offered if licensed.allows(rival.stands_for[each])]
        if not earned:
            return value
        self._taken[exact] = self._taken.get(exact, 0) + 1
        taken = Float(earned[min(self._taken[exact], len(earned)) - 1], value.type, computed=True)
        return taken.where(all_of(x.eq(guess) for x, guess in guessed.items()), value)

    def doubt(self, condition: Doubt, about: Term | None = None) -> None:
        """Where the condition holds, a licence may explain any difference that `about` feeds."""
        folds_away = about is None or about.value is not None
        self._doubts.setdefault(None if folds_away else about, []).append(condition)

    def doubts(self, about: Iterable[Term] | None = None) -> list[Term]:
        """Those that bear on some terms, or all. Few verdicts need them, so they are built late."""
        keys = self._doubts if about is None else (None, *about)
        return [condition() for key in keys for condition in self._doubts.get(key, ())]
