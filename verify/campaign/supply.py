"""The programs of one round: variants of known ones, those drawn for a pattern, and new ones."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import count
from random import Random

from strategies.generation import generate
from verify.campaign.drills import PROGRAMS_PER_DRILL, Drill
from verify.campaign.effects import Effects
from verify.campaign.guidance.corpus import Entry
from verify.campaign.guidance.nearness import nearest
from verify.campaign.guidance.steering import (
    PROGRAMS_PER_AIM,
    PROGRAMS_PER_SURVEY,
    VARIANTS,
    Agenda,
    Aim,
)
from verify.campaign.routing import route
from verify.campaign.seen import probably_in
from verify.campaign.specimens import Specimen
from verify.campaign.variation.subject import Stock
from verify.campaign.variation.varying import Parent, vary
from verify.ir.errors import ReadError
from verify.ir.text.syntax import OpTable
from verify.rewriters.program import Program
from verify.rewriters.protocol import Rewriter
from verify.semantics.definition import OpDef
from verify.semantics.unmodelled import unmodelled
from verify.tools.mlir_opt.pipelines import CANONICALIZE

_ONE_REPEAT_IN, _LEAST_REPEATS = 20, 20
_RARE = 0.01  # An op of less weight is never added to a program.
_PARENTS_PER_AIM = 2  # Each has two variants.
_CANDIDATES = 3  # For each program that is drawn for an aim, as drawing costs little.


@dataclass(frozen=True)
class Supply:
    """`ops` are as the generator knows them, and `names` are the ops that those stand for."""

    ops: tuple[str, ...]
    names: frozenset[str]
    targets: tuple[str, ...] | None
    weights: Mapping[str, float] = field(default_factory=dict)
    effects: Effects = field(default_factory=lambda: Effects({}), repr=False)
    seen: bytes = field(default=b"", repr=False)
    plan: Agenda = field(default_factory=Agenda, repr=False)
    drills: tuple[Drill, ...] = ()

    def specimens(
        self, tool: Rewriter, table: OpTable[OpDef], number: int, size: int, draw: Random
    ) -> list[Specimen]:
        """Each with its route."""
        drawer = _Drawer(self, tool, table, draw)
        guided = [*drawer.variants(self.plan.parents), *drawer.aimed(self.plan.aims)]
        guided += drawer.surveying(self.plan.surveyed)
        guided += drawer.drilled(self.drills)
        specimens = {specimen.text: specimen for specimen in guided[:size]}
        for specimen in drawer.fresh(size - len(specimens)):
            specimens.setdefault(specimen.text, specimen)
        if not tool.awaits_passes:
            return [specimen._replace(route=(tool.pipeline,)) for specimen in specimens.values()]
        free = [specimen for specimen in specimens.values() if not specimen.route]
        routes = iter(route(free, tool, number, self.effects, draw))
        return [x if x.route else x._replace(route=next(routes)) for x in specimens.values()]


@dataclass
class _Drawer:
    supply: Supply
    tool: Rewriter
    table: OpTable[OpDef]
    draw: Random

    def _generated(
        self, size: int, around: Sequence[str] = (), element: str = ""
    ) -> list[Specimen]:
        targets, weights = self.supply.targets, self.supply.weights
        seed, version = self.draw.getrandbits(64), self.tool.version
        cases = generate(
            seed,
            size,
            ops=self.supply.ops,
            around=around,
            element=element,
            targets=targets,
            version=version,
            weights=weights,
        )
        return list(map(Specimen.generated, cases))

    def _is_new(self, specimen: Specimen) -> bool:
        return not probably_in(self.supply.seen, specimen.hash)

    def fresh(self, size: int) -> list[Specimen]:
        """And a few that were seen before, which mostly meet other passes now."""
        repeats = count(-max(size // _ONE_REPEAT_IN, _LEAST_REPEATS))
        drawn = self._generated(size)
        return [specimen for specimen in drawn if self._is_new(specimen) or next(repeats) < 0]

    def _around(
        self, ops: Sequence[str], size: int, passes: str, candidates: int = 1, element: str = ""
    ) -> list[Specimen]:
        """New programs for these passes. Of so many `candidates` for each, the nearest stays."""
        generated = self._generated(size * candidates, ops, element)
        drawn = {x.text: x for x in generated if self._is_new(x)}
        texts = nearest(drawn, ops[0], ops[1:], size) if len(drawn) > size else drawn
        return [drawn[text]._replace(wish=passes) for text in texts]

    def drilled(self, drills: Sequence[Drill]) -> Iterator[Specimen]:
        for drill in drills:
            yield from self._around(
                drill.ops, PROGRAMS_PER_DRILL, drill.passes, element=drill.element
            )

    def _read(self, text: str) -> Program | None:
        """A stored corpus may have been edited."""
        try:
            program = Program.read(text, self.table)
        except ReadError:
            return None
        return None if program.error or unmodelled(program.placed) else program

    def _varied(
        self, parents: Sequence[tuple[Program, tuple[str, ...], int]]
    ) -> list[list[Specimen]]:
        """For each program, with the ops that are wanted in it, so many variants."""
        ops = frozenset(x for x in self.supply.names if self.supply.weights.get(x, 1) > _RARE)
        donors = [program.placed.function for program, *_ in parents]
        stocked = [
            Parent(program, Stock(self.table, self.tool.version, ops, wanted, donors), variants)
            for program, wanted, variants in parents
        ]
        found = vary(stocked, self.draw.getrandbits(64)) if parents else ()
        return [[x for x in map(Specimen.varied, some) if self._is_new(x)] for some in found]

    def variants(self, entries: Sequence[Entry]) -> Iterator[Specimen]:
        """A seed runs as it stands, too."""
        read = [(entry, program) for entry in entries if (program := self._read(entry.text))]
        found = self._varied([(program, (), VARIANTS) for _, program in read])
        for (entry, program), specimens in zip(read, found, strict=True):
            if entry.is_seed and not entry.spent:
                specimens.insert(0, Specimen.varied((entry.text, program)))
            route = (entry.passes,) if entry.keeps_passes else ()
            yield from (
                x._replace(parent=entry.hash, wish=entry.passes, route=route) for x in specimens
            )

    def surveying(self, ops: Sequence[str]) -> Iterator[Specimen]:
        for op in ops:
            drawn = self._around((op,), PROGRAMS_PER_SURVEY, CANONICALIZE, _CANDIDATES)
            yield from (x._replace(is_aimed=True) for x in drawn)

    def aimed(self, aims: Sequence[Aim]) -> Iterator[Specimen]:
        """Most are drawn around a pattern's ops, and the rest are variants that gain those ops."""
        parents, owners = [], []
        for aim in aims:
            size = PROGRAMS_PER_AIM - 2 * _PARENTS_PER_AIM
            drawn = self._around(aim.ops, size, aim.passes, _CANDIDATES)
            yield from (x._replace(is_aimed=True) for x in drawn)
            texts = [*(x.text for x in aim.parents), *(x.text for x in drawn)][:_PARENTS_PER_AIM]
            for program in filter(None, map(self._read, texts)):
                parents.append((program, aim.ops, 2))
                owners.append(aim)
        for aim, specimens in zip(owners, self._varied(parents), strict=True):
            yield from (specimen._replace(wish=aim.passes, is_aimed=True) for specimen in specimens)
