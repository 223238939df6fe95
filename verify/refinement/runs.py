"""A reading of a pair, and the two runs that it gives."""

from collections.abc import Sequence
from typing import NamedTuple

from verify.ir.types import Type
from verify.refinement.assumptions import ASSUMPTIONS
from verify.refinement.questions import Compared
from verify.refinement.signature import Argument
from verify.refinement.watched import Watched
from verify.semantics.interpreter import Run
from verify.terms.numpy_backend import Columns
from verify.terms.term import FALSE, Term


class Reading(NamedTuple):
    """One way to read a pair. See `Setup` for the fields, and `Licences` for `loose`."""

    assumed: frozenset[str]
    extension: str = "any"
    widened: frozenset[Type] = frozenset()
    index_fits: bool = False
    loose: bool = False


class Runs(NamedTuple):
    """`given` holds wherever the source is defined, and no assumption excuses the run.

    It is false where the source was cut off. `sink` holds where it is defined as far as it was
    followed, and either side was cut off. `hints` are inputs to try in place of the samples.
    """

    reading: Reading
    source: Run
    target: Run
    arguments: list[Argument]
    results: list[Compared]
    given: list[Term]
    sink: Term = FALSE
    hints: Columns | None = None
    buffers: Sequence[Watched] = ()

    @property
    def assumptions(self) -> tuple[str, ...]:
        used = self.source.machine.record.consulted | self.target.machine.record.consulted
        if self.reading.widened:
            used.add("excess-precision")
        if self.reading.index_fits:
            used.add("index-fits")
        return tuple(filter(used.__contains__, ASSUMPTIONS))
