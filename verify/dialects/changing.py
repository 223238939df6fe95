"""Ops that take some operands or attributes only in some versions."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import groupby
from typing import Any

from verify.ir.program import Operation
from verify.ir.text.syntax import NEWEST, Form, Spelling
from verify.semantics.definition import Dialect, F

Feature = Callable[[Operation], bool]


class ChangingDialect(Dialect):
    """For ops whose forms come and go.

    `later` maps a version to the uses that it first allows, `dropped` to those it first forbids.
    """

    def op(
        self,
        name: str,
        form: Form,
        *,
        later: Mapping[int, Feature] | None = None,
        dropped: Mapping[int, Feature] | None = None,
        **versions: Any,
    ) -> Callable[[F], F]:
        register = super().op(name, form, **versions)
        lacking = [(range(first), uses) for first, uses in (later or {}).items()]
        lacking += [(range(first, NEWEST + 1), uses) for first, uses in (dropped or {}).items()]

        def define(meaning: F) -> F:
            register(meaning)
            eras = (era for each in self.ops[-1].spellings for era in _eras(each, lacking))
            self.ops[-1] = replace(self.ops[-1], spellings=tuple(eras))
            return meaning

        return define


def _eras(spelling: Spelling, lacking: Sequence[tuple[range, Feature]]) -> Iterator[Spelling]:
    """The spelling once for each run of versions that lack the same features, newest first."""

    def lacked(version: int) -> list[Feature]:
        return [uses for versions, uses in lacking if version in versions and not spelling.borrowed]

    def applies(features: list[Feature], op: Operation) -> bool:
        return not any(uses(op) for uses in features) and (not spelling.when or spelling.when(op))

    for features, run in groupby(range(spelling.until, spelling.since - 1, -1), lacked):
        versions = list(run)
        when = partial(applies, features) if features else spelling.when
        yield replace(spelling, since=versions[-1], until=versions[0], when=when)
