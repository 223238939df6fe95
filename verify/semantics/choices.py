"""Bits that an op is free to pick.

A choice of the target is a variable: it must be right for all of them. The source needs only one
choice that matches, so it guesses the target's. Where guesses fail, its choices are left open.
"""

from __future__ import annotations

from dataclasses import field
from operator import is_

from verify.records import dataclass
from verify.terms.term import Term, const, make, unknown, walk


@dataclass(eq=False)
class Choices:
    """Those of one run. A source has its target's as `rival`."""

    rival: Choices | None = None
    are_open: bool = False
    guesses: dict[Term, Term] = field(default_factory=dict)  # For each that is a variable.
    count: int = 0
    _uses: dict[str, int] = field(default_factory=dict)
    _guessed: dict[Term, Term] = field(default_factory=dict)

    def choose(self, kind: str, width: int, about: tuple[Term, ...], guess: int) -> Term:
        """The source guesses the target's choice of the same `kind` `about` the same terms."""
        if self.are_open and kind != "nan":  # A payload is seldom looked at.
            about = tuple(map(self._as_guessed, about))
        name = f"{kind}:{width}:{hash(tuple([term.key for term in about]))}"
        self._uses[name] = use = self._uses.get(name, 0) + 1
        self.count += 1
        if self.rival is None:
            choice = unknown(f"{name}:{use}", width)
            self.guesses[choice] = choice
            return choice
        theirs = min(use, self.rival._uses.get(name, 0))  # It may have merged equal ops.
        guessed = unknown(f"{name}:{theirs}", width) if theirs else const(guess, width)
        if not self.are_open:
            return guessed
        choice = unknown(f"source {name}:{use}", width)
        self.guesses[choice] = guessed
        return choice

    def _as_guessed(self, root: Term) -> Term:
        """The term with each open choice replaced by its guess."""
        known = self._guessed
        for term in walk([root], lambda term: () if term in known else term.args):
            if term not in known:
                args = tuple(known[arg] for arg in term.args)
                same = all(map(is_, args, term.args))
                new = term if same else make(term.op, term.width, args, term.params)
                known[term] = self.guesses.get(term, new)
        return known[root]
