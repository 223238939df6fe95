"""What a campaign has learned of the compiler, and the plan for a round that follows from it."""

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from math import ceil
from random import Random
from typing import Any, NamedTuple, TypeVar

from strategies.draft import is_constant
from strategies.generation import OPS
from strategies.kin import KIN
from strategies.ops.catalogue import VALUE_OPS
from verify.campaign.guidance.corpus import SPENT_ON_A_FAILURE, WORTH_OF_A_PATTERN, Corpus, Entry
from verify.campaign.guidance.lessons import Knowledge, Lesson
from verify.campaign.guidance.naming import ops_named_by
from verify.campaign.guidance.patterns import Patterns
from verify.campaign.guidance.seeds import Seeds
from verify.campaign.guidance.shapes import (
    CONVERSION,
    SKETCH_BYTES,
    kind_of,
    mark,
    meetings,
    unmarked,
)
from verify.tools.mlir_opt.pipelines import CANONICALIZE

T = TypeVar("T")

VARIANTS, PROGRAMS_PER_AIM = 4, 12
_AIMED, _VARIED, _SEEDED = 0.6, 0.25, 0.5  # At most, of what is left of a round.
_PROGRAMS_PER_PASS = 200  # Each further pass in a round costs starts of the tool.
_PATIENCE = 3
_PATIENCE_BY_KIND = {CANONICALIZE: 12, CONVERSION: 1}
"""A conversion tries its patterns by type, so most fire at once or never."""
_SURVEYED, PROGRAMS_PER_SURVEY, _SURVEYS_OF_AN_OP = 0.15, 1, 3
_HOPE_OF_THE_UNSEEN = 0.3
_PLAIN = VALUE_OPS.difference(*(kin.ops for kin in KIN))
"""Ops on values that have no kin. Few have a pattern, so a survey of each would mostly be idle."""
_ROUNDS_AWAITED, _HOPE_WHILE_AWAITED = 3, 0.2
_DRAWS_PER_ENERGY = 0.25


class Aim(NamedTuple):
    """At a pattern that has not fired. `ops` are its root, and those that its name points to."""

    passes: str
    ops: tuple[str, ...]
    parents: tuple[Entry, ...]


@dataclass(frozen=True)
class Agenda:
    """The part of a round that is not generated afresh."""

    parents: tuple[Entry, ...] = ()
    aims: tuple[Aim, ...] = ()
    surveyed: tuple[str, ...] = ()
    """Ops to canonicalize, since no pattern has been seen tried on them."""


def _some(draw: Random, weights: Mapping[T, float], count: int) -> list[T]:
    """Without repeats, each as likely as its weight says."""
    keys = {x: draw.expovariate(weight) for x, weight in weights.items() if weight > 0}
    return sorted(keys, key=keys.__getitem__)[:count]


def _dialect(op: str) -> str:
    return op.partition(".")[0]


class Steering:
    """`ops` are those that the run draws, and `scope` tells its entries from those of others."""

    def __init__(
        self,
        state: dict[str, Any],
        corpus: str,
        sketch: bytes,
        *,
        ops: frozenset[str],
        scope: str,
        seeds: Seeds,
    ) -> None:
        self.patterns, self.corpus = Patterns(state), Corpus(corpus)
        self.sketch = bytearray(sketch if len(sketch) == SKETCH_BYTES else SKETCH_BYTES)
        self._ops, self._scope, self.seeds = ops, scope, seeds
        self._surveys = Counter[str]()
        self._awaited = deque[list[str]](maxlen=_ROUNDS_AWAITED)  # What the last plans aimed at.

    def _entry(self, hash: int) -> Entry | None:
        return self.seeds.entries.get(hash) or self.corpus.entries.get(hash)

    def learn(self, ops: tuple[str, ...], parent: int, lessons: Iterable[Lesson]) -> None:
        entry = self._entry(parent)
        inherited = (entry.keeps_passes, entry.cost) if entry else (False, 1)
        for lesson in lessons:
            self.patterns.add_tried(kind_of(lesson.passes), lesson.tried)
            self.patterns.followers |= lesson.followers
            named = self.patterns.named
            fired = [name for name in lesson.fired if not named[name].fired]
            for name in fired:
                named[name].fired = True
            for name, chance in lesson.missed.items():
                named[name].misses += chance
            if lesson.text and (fired or unmarked(self.sketch, lesson.shapes)):
                worth = WORTH_OF_A_PATTERN if fired else 1
                self.corpus.add(
                    Entry(lesson.text, lesson.passes, ops, worth, 0, self._scope, *inherited)
                )
            mark(self.sketch, lesson.shapes | lesson.logged)

    def discourage(self, parent: int, *, failed: bool) -> None:
        """A variant of this entry failed, or else the passes did nothing with it."""
        if entry := self._entry(parent):
            entry.spent += SPENT_ON_A_FAILURE * entry.worth if failed else entry.worth

    def _places(self, name: str) -> list[list[str]]:
        """None where its name points only to ops that this run cannot have."""

        def is_within_reach(root: str) -> bool:
            named = {op for op in ops_named_by(name, root, OPS) if not is_constant(op)}
            return bool(self.seeds.entries or not named or named & self._ops)

        return [place for place in self.patterns.named[name].places if is_within_reach(place[1])]

    def knowledge(self) -> Knowledge:
        unfired, roots = self.patterns.unfired(), defaultdict(set)
        for name in unfired:
            for kind, op in self._places(name):
                roots[kind].add(op)
        return Knowledge(
            bytes(self.sketch),
            frozenset(self.patterns.named.keys() - unfired.keys()),
            {name: each.misses for name, each in unfired.items()},
            {kind: frozenset(ops) for kind, ops in roots.items()},
            dict(self.patterns.followers),
        )

    def plan(
        self,
        size: int,
        passes: Iterable[str],
        weights: Mapping[str, float],
        draw: Random,
        *,
        studies: bool,
    ) -> Agenda:
        """For the usual passes and these. `weights` are those of the ops to be drawn less.

        Only a round that `studies` the compiler's logs can learn what an aim or a survey reached.
        """

        def energy(entry: Entry) -> float:
            return entry.energy * min((weights.get(op, 1) for op in entry.ops), default=1)

        entries = {hash: x for hash, x in self.corpus.entries.items() if x.scope == self._scope}
        seeded = self._seeded(entries, int(size * _SEEDED / VARIANTS), energy, draw)
        size -= VARIANTS * len(seeded)
        entries = {hash: x for hash, x in entries.items() if not x.keeps_passes}
        kinds = {CANONICALIZE, CONVERSION, "", *map(kind_of, passes)}
        entries = {hash: x for hash, x in entries.items() if kind_of(x.passes) in kinds}
        energies = {hash: energy(entry) for hash, entry in entries.items()}
        surveyed = self._survey(
            int(studies * size * _SURVEYED / PROGRAMS_PER_SURVEY), weights, draw
        )
        size -= PROGRAMS_PER_SURVEY * len(surveyed)
        aims = self._aims(
            int(studies * size * _AIMED / PROGRAMS_PER_AIM), kinds, entries, weights, draw
        )
        most = (size - PROGRAMS_PER_AIM * len(aims)) * _VARIED / VARIANTS
        count = min(ceil(most), ceil(_DRAWS_PER_ENERGY * sum(energies.values())))
        parents = [*seeded, *(entries[hash] for hash in _some(draw, energies, count))]
        copies = tuple(map(replace, parents))
        for entry in parents:
            entry.spent += VARIANTS
        return Agenda(copies, aims, surveyed)

    def rewritten_by(self, passes: str, most: int, draw: Random) -> list[Entry]:
        """Copies of entries to vary, each three times at most."""
        own = [x for x in self.corpus.entries.values() if x.passes == passes]
        own = [x for x in own if x.scope == self._scope and not x.keeps_passes] * 3
        chosen = [own[n] for n in _some(draw, {n: x.energy for n, x in enumerate(own)}, most)]
        copies = list(map(replace, chosen))
        for entry in chosen:
            entry.spent += VARIANTS
        return copies

    def _is_logged(self, op: str) -> bool:
        return not unmarked(self.sketch, meetings(CANONICALIZE, [op]))

    def _survey(self, most: int, weights: Mapping[str, float], draw: Random) -> tuple[str, ...]:
        """An op comes the sooner, the more ops of its dialect have patterns."""
        places = (place for each in self.patterns.named.values() for place in each.places)
        roots = {op for kind, op in places if kind == CANONICALIZE}
        known, sizes = (Counter(map(_dialect, ops)) for ops in (roots & self._ops, self._ops))

        def hope(op: str) -> float:
            is_due = op not in _PLAIN and not self._surveys[op] and not self._is_logged(op)
            return known[_dialect(op)] / sizes[_dialect(op)] + _HOPE_OF_THE_UNSEEN * is_due

        hopes = {
            op: weights.get(op, 1) * hope(op)
            for op in sorted(self._ops - roots)
            if self._surveys[op] < _SURVEYS_OF_AN_OP and not is_constant(op)
        }
        ops = _some(draw, hopes, min(most, int(sum(hopes.values()) + draw.random())))
        self._surveys.update(ops)
        return tuple(ops)

    def _seeded(
        self, kept: dict[int, Entry], count: int, energy: Callable[[Entry], float], draw: Random
    ) -> list[Entry]:
        """Seeds and their offspring, under a few RUN lines. With few seeds, each comes often."""
        own = {h: x for h, x in kept.items() if x.keeps_passes and x.passes in self.seeds.passes}
        entries, totals = own | self.seeds.entries, defaultdict[str, float](float)
        energies = {hash: energy(entry) for hash, entry in entries.items()}
        for hash, entry in entries.items():
            totals[entry.passes] += energies[hash]
        lines = _some(draw, totals, 1 + count * VARIANTS * 4 // _PROGRAMS_PER_PASS)
        lines = [passes for passes in lines if self.seeds.can_run(passes)]
        energies = {hash: x for hash, x in energies.items() if entries[hash].passes in lines}
        chosen = [entries[hash] for hash in _some(draw, energies, count)]
        return (chosen * count)[:count]

    def _aims(
        self,
        most: int,
        kinds: set[str],
        entries: Mapping[int, Entry],
        weights: Mapping[str, float],
        draw: Random,
    ) -> tuple[Aim, ...]:
        """A pattern that many aims have missed may be out of reach, and is aimed at seldom."""
        unfired, places, hopes = self.patterns.unfired(), {}, {}
        for name, pattern in unfired.items():
            if open := [(k, op) for k, op in self._places(name) if k in kinds and op in self._ops]:
                # Other passes borrow the canonicalizer's patterns, but there a proof is rare.
                own = [place for place in open if place[0] == CANONICALIZE]
                places[name] = kind, op = draw.choice(own or open)
                patience = _PATIENCE_BY_KIND.get(kind, _PATIENCE)
                hope = min(patience / _PATIENCE, 1) / (1 + pattern.aims / patience) ** 2
                hopes[name] = weights.get(op, 1) * hope
        count = min(most, int(sum(hopes.values()) + draw.random()))
        # A first aim mostly hits, so a second before its round is in would be wasted.
        for name in hopes.keys() & set().union(*self._awaited):
            hopes[name] *= _HOPE_WHILE_AWAITED if unfired[name].aims == 1 else 1
        self._awaited.append(chosen := _some(draw, hopes, count))
        aims = []
        for name in chosen:
            unfired[name].aims += 1
            kind, root = places[name]
            ops = (root, *ops_named_by(name, root, self._ops))
            aims.append(Aim(kind, ops, _nearest(ops, list(entries.values()), draw)))
        return tuple(aims)


def _nearest(ops: Sequence[str], entries: Sequence[Entry], draw: Random) -> tuple[Entry, ...]:
    """Entries with the root, and best with the other ops too."""
    weights = {n: 4 ** len({*x.ops} & {*ops}) for n, x in enumerate(entries) if ops[0] in x.ops}
    return tuple(replace(entries[number]) for number in _some(draw, weights, 1))
