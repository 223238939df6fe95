"""Following the path of one input, and of all the inputs that go the same way."""

from dataclasses import field

import numpy as np

from verify.records import dataclass
from verify.terms.kernels import Column, column, compute
from verify.terms.numpy_backend import Columns
from verify.terms.term import FALSE, TRUE, Term, walk

_MAX_CELLS = 1 << 21  # Rows times terms. A cell of a wide term takes 50 bytes.


@dataclass(eq=False)
class Guide:
    """The first of the `rows` is the input. The others show which terms vary along its path.

    A decision on their variables alone goes the input's way, and a term that does not vary becomes
    a constant. So a run holds only where all that is `assumed` does. A guide that goes `alone`
    takes every decision, with zeros for other variables, which it lists as `zeros`.
    """

    rows: Columns
    alone: bool = False
    assumed: dict[Term, None] = field(default_factory=dict)
    zeros: list[Term] = field(default_factory=list)
    _on_path: Column = field(init=False)
    _values: dict[Term, Column] = field(default_factory=dict)
    _steered: dict[Term, bool] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self._on_path = np.ones(max(map(len, self.rows.values()), default=1), bool)

    def decided(self, condition: Term) -> Term:
        """`TRUE` or `FALSE`, unless it is not the guide's to decide."""
        if condition.value is not None or not (self.alone or self._is_steered(condition)):
            return condition
        values = self._value(condition)
        self._on_path &= values == values[0]
        self.assumed[condition if values[0] else ~condition] = None
        return TRUE if values[0] else FALSE

    def pinned(self, term: Term) -> Term:
        if term.value is not None or not self._is_steered(term):
            return term
        values = self._value(term)
        if (self._on_path & (values != values[0])).any():
            return term
        self.assumed[term.eq(int(values[0]))] = None
        return term.like(int(values[0]))

    def holds(self, condition: Term) -> bool:
        """On the input. Nothing is assumed by asking."""
        return bool(self._value(condition)[0])

    def _is_steered(self, root: Term) -> bool:
        known = self._steered
        for term in walk([root], lambda term: () if term in known else term.args):
            if term not in known:
                # A float keeps its term, by which its licences and its tolerance are known.
                is_free = term.op[0] == "f" or (term.op == "var" and term not in self.rows)
                known[term] = not is_free and all(known[arg] for arg in term.args)
        return known[root]

    def _value(self, root: Term) -> Column:
        known = self._values
        with np.errstate(all="ignore"):
            for term in walk([root], lambda term: () if term in known else term.args):
                if term not in known:
                    known[term] = self._computed(term)
        while len(self._on_path) > 1 and len(self._on_path) * len(known) > _MAX_CELLS:
            self._drop_rows()
        return known[root]

    def _drop_rows(self) -> None:
        """Half, and first those that have left the path. With fewer rows, more is assumed."""
        kept = np.flatnonzero(self._on_path)[: len(self._on_path) // 2]
        self._on_path = self._on_path[kept]
        self.rows = {x: values[kept] for x, values in self.rows.items()}
        for term, values in self._values.items():
            self._values[term] = values[kept] if len(values) > 1 else values

    def _computed(self, term: Term) -> Column:
        if term.args:
            args = [self._values[arg] for arg in term.args]
            return compute(term.op, term.width, term.params, term.args[0].width, args)
        if term in self.rows:
            return self.rows[term]
        if term.value is None:
            self.zeros.append(term)
        return column(term.value or 0, term.width)
