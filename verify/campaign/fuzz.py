"""A fuzzing campaign: rounds go out in order, and their results are taken in order.

A round is planned when an earlier one at a fixed distance is taken. So what it knows, and with
that the findings, does not depend on the number of workers.
"""

import math
import time
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from random import Random
from typing import Any

from reports.store import FORMAT, Folder
from strategies.generation import OPS
from strategies.ops.catalogue import select
from verify.campaign import findings, op_names
from verify.campaign.drills import PROGRAMS_PER_DRILL, Drill, Turns
from verify.campaign.effects import Effects
from verify.campaign.guidance.seeds import Seeds
from verify.campaign.guidance.steering import Agenda, Steering
from verify.campaign.health import Outage, Rejections, await_working
from verify.campaign.identity import identity, require_same
from verify.campaign.progress import Progress
from verify.campaign.rounds import Decided, Round
from verify.campaign.routing import own_pipelines, standard_pipelines
from verify.campaign.seen import digest
from verify.campaign.supply import Supply
from verify.campaign.tally import Tally
from verify.campaign.workers import Submit, WorkerDied
from verify.decide.settings import Settings
from verify.notices import warn
from verify.rewriters.protocol import Rewriter
from verify.tools.process import ToolError

_SAVE_SECONDS = 2.0
_MAX_BARREN_ROUNDS = 24  # With nothing new for so long, the ops have no more programs.
_MAX_REJECTED = 300  # So many programs, and not one accepted, end a run.
_OUTAGE_SECONDS, _FIRST_OUTAGE_SECONDS = 120, 15  # The second is for the start of a run.
_OUTAGES_IN_A_ROUND = 5
_COPIES = 4  # The rounds under way share so many copies of what is learned, each over 1 MB.
_MAX_SIZE, _MAX_SIZE_OF_FEW_OPS = 960, 2400
_DRILLED, _DRILLED_BESIDE_AIMS, _DRILLED_BESIDE_SEEDS = 0.75, 0.33, 0.1  # Of a round.
_LOOKED_AT_CLOSELY = 500  # The first programs, so that a short campaign proves what it can.
_STUDIED_PER_OP, _LEAST_STUDIED, _LEAST_CURIOSITY = 30, 500, 0.1


@dataclass
class Campaign:
    rewriter: Rewriter
    settings: Settings
    ops: Sequence[str] | None = None
    targets: Sequence[str] | None = None
    seed: int = 0
    folder: Folder | None = None
    seeds: Seeds | None = None
    glances: bool = False

    def __post_init__(self) -> None:
        self._seeds = self.seeds or Seeds(self.rewriter)
        if self._seeds.passes:
            self.rewriter = self.rewriter.confining()
        self.table, self.version = self.settings.table, self.rewriter.version
        self.started = self._saved = time.time()
        lacks, expects = self.rewriter.lacks, self.rewriter.expects
        self._available = op_names.available(self.table, self.version, lacks)
        if self.ops:
            self._drawn = op_names.resolve(self.ops, self.table, self.version, lacks, expects)
        else:
            self._drawn = tuple(sorted(op_names.unasked(self._available, expects)))
        self.rewriter.check_passes()
        stored = self.folder.load() if self.folder and self.folder.has_results else {}
        self._identity = identity(self.rewriter, self.settings)
        if stored:
            require_same(stored.get("settings") or {}, self._identity)
        state = stored.get("campaign", {})
        seen = self.folder.load_seen(state.get("seen_bytes", 0)) if self.folder else b""
        self._names = frozenset(op.name for op in select(self._drawn)) & self._available
        corpus, sketch = self.folder.load_corpus() if self.folder and stored else ("", b"")
        asked = sorted(self.ops or ()), self.targets, bool(self._seeds.entries)
        scope = f"{digest(str(asked)):016x}"
        self.steering = Steering(
            state, corpus, sketch, ops=self._names, scope=scope, seeds=self._seeds
        )
        self.tally = Tally(stored, seen)
        self._turns = Turns(self.rewriter, self._names, self.tally.effects, self.tally.hung)
        self._rejections = Rejections()

    @property
    def seconds(self) -> float:
        return self.tally.earlier_seconds + time.time() - self.started

    def run(
        self, submit: Submit, examples: int | None, seconds: float | None, progress: Progress
    ) -> dict[str, Any]:
        """`examples` and `seconds` bound this run. The document covers the whole folder."""
        tally = self.tally
        before = tally.counts.total()
        limit = before + (math.inf if examples is None else examples)
        deadline = self.started + (math.inf if seconds is None else seconds)
        rewriter = self.rewriter.until(deadline, trusts_crashes=True)
        targets = tuple(self.targets or ()) or None
        supply = Supply(self._drawn, self._names, targets)
        template = Round(rewriter, self.settings, supply, self.seed, deadline)
        pending: deque[tuple[Round, Callable[[], Any]]] = deque()
        barren, interrupted, outage = 0, False, ""
        self._save()
        try:
            await_working(template.rewriter, min(time.time() + _FIRST_OUTAGE_SECONDS, deadline))
            first = tally.rounds
            while tally.counts.total() < limit and barren < _MAX_BARREN_ROUNDS:
                ahead = min(2 + tally.rounds // 2, 4 + tally.rounds // 16, 256)
                if not pending or tally.rounds % max(ahead // _COPIES, 1) == 0:
                    template = self._informed(template)
                while len(pending) < ahead and (
                    time.time() < deadline or tally.rounds + len(pending) == first
                ):
                    round = self._plan(template, tally.rounds + len(pending), examples)
                    pending.append((round, submit(round)))
                if not pending:
                    break
                decided = self._accepted(self._outlast(*pending.popleft(), submit))
                total = tally.counts.total()
                changed = tally.add(decided, limit, self.seconds)
                self._learn(decided)
                tally.rounds += 1
                barren = barren + 1 if tally.counts.total() == total < limit else 0
                barren *= time.time() < deadline
                if changed or time.time() > self._saved + _SAVE_SECONDS:
                    self._save()
                progress(tally.counts.total() - before, examples, len(tally.findings))
                if not self._rejections.accepted and self._rejections.in_a_row > _MAX_REJECTED:
                    break
        except KeyboardInterrupt:
            interrupted = True
        except Outage as error:
            outage = str(error)
        except ToolError:
            self._save()
            raise
        self._seeds.warn_if_useless()
        return self._save() | {"interrupted": interrupted} | self._health(outage)

    def _accepted(self, decided: list[Decided]) -> list[Decided]:
        for each in decided:
            # Our typing rules are laxer than a tool's verifier, so a variant may be at fault.
            if each.is_varied and each.rejection:
                self._seeds.reject(each.parent, each.hash, each.rejection)
                self.steering.discourage(each.parent, failed=True)
            else:
                self._rejections.add(each.ops, each.rejection)
        return [each for each in decided if not each.rejection]

    def _learn(self, decided: list[Decided]) -> None:
        for each in decided:
            self.steering.learn(each.ops, each.parent, each.lessons)
            if each.cause or not each.changed:
                self.steering.discourage(each.parent, failed=bool(each.cause))

    def _health(self, outage: str) -> dict[str, Any]:
        """What earlier runs counted must not make a run look green that checked nothing."""
        rejections = self._rejections
        stalled = outage
        if not (outage or rejections.accepted):
            stalled = rejections.last and f"every program was rejected; {rejections.last}"
        if stalled:
            warn(stalled)
        elif rejections.in_a_row > _MAX_REJECTED:
            warn(f"the last {rejections.in_a_row:,} programs were rejected; {rejections.last}")
        return {"stalled": stalled, "rejected_ops": rejections.warn_of_ops()}

    def _outlast(self, round: Round, wait: Callable[[], Any], submit: Submit) -> list[Decided]:
        """A round that met an outage runs again when the tool is back. Raises `Outage`."""
        for _ in range(_OUTAGES_IN_A_ROUND):
            try:
                return self._survive(round, wait, submit)
            except Outage:
                self._save()
                try:
                    await_working(
                        round.rewriter, min(time.time() + _OUTAGE_SECONDS, round.deadline)
                    )
                except Outage as outage:
                    if not (self._rejections.accepted and time.time() > round.deadline):
                        raise
                    warn(f"the time ran out while {outage}")
                    return []
                wait = submit(round)
        return []

    def _plan(self, template: Round, number: int, examples: int | None) -> Round:
        """Rounds start small, so that a short campaign sees every pipeline."""
        largest = _MAX_SIZE_OF_FEW_OPS if self.ops else _MAX_SIZE
        size = min(
            largest // 8 + number * largest // 16, largest, max((examples or 10**9) // 4, 25)
        )
        weights, draw = template.supply.weights, Random(f"plan {self.seed}:{number}")
        studies = draw.random() < self._curiosity
        share = _DRILLED_BESIDE_AIMS if studies else _DRILLED
        share = _DRILLED_BESIDE_SEEDS if self._seeds.entries else share
        drills = self._turns.take(int(share * size), weights, draw)
        passes = {drill.passes for drill in drills} | {*own_pipelines(self.rewriter)}
        rest = size - PROGRAMS_PER_DRILL * len(drills)
        plan = self.steering.plan(rest, passes, weights, draw, studies=studies)
        plan, drills = self._with_variants(plan, drills, draw)
        supply = replace(template.supply, plan=plan, drills=drills)
        round = replace(template, supply=supply, number=number, size=size, studies=studies)
        glances = self.glances and self.tally.counts.total() >= _LOOKED_AT_CLOSELY
        return replace(round, known=self.tally.causes, glances=glances)

    def _with_variants(
        self, plan: Agenda, drills: Sequence[Drill], draw: Random
    ) -> tuple[Agenda, tuple[Drill, ...]]:
        """Up to half of a turn goes to variants of programs that its passes have rewritten."""
        parents, drawn = list(plan.parents), list[Drill]()
        for passes, each in groupby(drills, lambda drill: drill.passes):
            turn = list(each)
            varied = self.steering.rewritten_by(passes, len(turn) // 2, draw)
            parents += varied
            drawn += turn[len(varied) :]
        return replace(plan, parents=tuple(parents)), tuple(drawn)

    @property
    def _curiosity(self) -> float:
        """The share of the rounds that aim at patterns and read logs, which tell less and less."""
        worth = _STUDIED_PER_OP * (len(self._names) + len(self._seeds.entries))
        share = max(worth, _LEAST_STUDIED) / (self.tally.counts.total() + 1)
        return max(share**2, _LEAST_CURIOSITY)

    def _informed(self, template: Round) -> Round:
        """With copies of what the campaign has learned, as a round may run much later."""
        tally = self.tally
        weights = dict.fromkeys(OPS - self._available, 0.0) | tally.weights()
        effects = Effects(tally.effects.counts)
        supply = replace(
            template.supply, weights=weights, effects=effects, seen=tally.seen.sketch()
        )
        return replace(template, supply=supply, knowledge=self.steering.knowledge())

    def _survive(self, round: Round, wait: Callable[[], Any], submit: Submit) -> list[Decided]:
        """If a worker dies twice on a round, halve it until only the fatal program is lost."""
        for attempt in (wait, lambda: submit(round)())[: 2 if round.part is None else 1]:
            try:
                return attempt()
            except WorkerDied:
                continue
        halves = round.halves()
        self.tally.lost += not halves
        return [each for half in halves for each in self._survive(half, submit(half), submit)]

    def _save(self) -> dict[str, Any]:
        tally, seen = self.tally, self.tally.seen
        if self.folder:
            for finding in tally.findings.values():
                if "reproduce" not in finding:
                    findings.store(finding, self.folder, self.settings)
            self.folder.save_seen(seen.saved_bytes, seen.unsaved)
            self.folder.save_corpus(self.steering.corpus.text(), bytes(self.steering.sketch))
        seen.saved_bytes, seen.unsaved = seen.saved_bytes + len(seen.unsaved), b""
        document = self._document()
        if self.folder:
            self.folder.save(document)
        self._saved = time.time()
        return document

    def _document(self) -> dict[str, Any]:
        ops = OPS & set(self._drawn)
        spirv = [] if self.ops else [op for op in self.table.ops if op.startswith("spirv.")]
        reach = ops, spirv, standard_pipelines(self.rewriter, {*ops, "vector.broadcast"})
        head = {"format": FORMAT, "command": "fuzz", "tool": self.rewriter.name}
        tail = {"seed": self.seed, "settings": self._identity}
        body = self.tally.document(self.seconds, *reach)
        body["coverage"]["patterns"] = self.steering.patterns.coverage()
        body["campaign"] |= self.steering.patterns.state() | {
            "corpus": len(self.steering.corpus.entries)
        }
        return head | body | self._seeds.document() | tail
