"""One round of fuzzing. It depends on its arguments alone, so it may run anywhere."""

import gc
import random
import time
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from itertools import count
from typing import NamedTuple

from strategies.generation import Case, generate
from verify.campaign.effects import Effects, effect
from verify.campaign.health import require_working
from verify.campaign.routing import Route, after, conversion_of, focus, route
from verify.campaign.seen import digest, probably_in
from verify.campaign.triage.causes import Cause, discounted
from verify.campaign.triage.triaging import Triage
from verify.decide.judge import decide_all
from verify.decide.result import Result
from verify.decide.settings import Settings
from verify.ir.text.syntax import OpTable
from verify.refinement.verdict import Verdict
from verify.rewriters.program import Program
from verify.rewriters.protocol import Rewriter
from verify.semantics.definition import OpDef
from verify.tools.mlir_opt import pipelines

_ONE_REPEAT_IN, _LEAST_REPEATS = 20, 20
_ONE_FOCUSED_IN = 7
_COLLECT_EVERY = 7
_GRACE_SECONDS = 0.5  # For deciding programs that are lowered already.


class Decided(NamedTuple):
    """What a campaign keeps of one program."""

    hash: int
    verdict: Verdict
    passes: str
    ops: tuple[str, ...]
    target_ops: tuple[str, ...]
    unsupported: tuple[str, ...]
    effects: list[tuple[str, Mapping[str, bool]]]  # Of each of the passes that it met.
    cause: Cause | None = None
    rejection: str = ""  # What the tool said, if it would not read the program.
    changed: bool = False


@dataclass(frozen=True)
class Round:
    """`part` narrows it to some of its programs, to find one that kills a worker."""

    rewriter: Rewriter
    settings: Settings
    ops: tuple[str, ...] | None
    targets: tuple[str, ...] | None
    seed: int
    deadline: float
    focuses: bool = False
    """A part of it is drawn for one pass."""
    number: int = 0
    size: int = 0
    known: tuple[Cause, ...] = ()
    weights: Mapping[str, float] = field(default_factory=dict)
    effects: Effects = field(default_factory=lambda: Effects({}), repr=False)
    seen: bytes = field(default=b"", repr=False)
    part: range | None = None

    def __call__(self) -> list[Decided]:
        """Raises `Outage`."""
        if self.number and time.time() > self.deadline:
            return []
        if self.number % _COLLECT_EVERY == 0:
            gc.collect()  # The command collects seldom, and old garbage would pile up.
        routed = self._routed(random.Random(f"{self.seed}:{self.number}"))
        cases, table = list(routed), self.settings.table
        numbers = range(len(cases)) if self.part is None else self.part
        routes = {n: route for n, route in enumerate(routed.values()) if n in numbers}
        tries = self._follow(cases, routes)
        results = {number: _counted(each) for number, each in tries.items()}
        failures = {n: result for n, result in results.items() if result.is_finding}
        if any(result.verdict == Verdict.CRASH for result in results.values()):
            require_working(self.rewriter)
        triage = Triage(self.rewriter, self.settings, list(self.known), self.deadline)
        causes = dict(triage.causes(failures))
        return [
            _kept(cases[number], results[number], causes.get(number), tries[number], table)
            for number in sorted(results)
            if results[number].obstacle not in ("unspellable", "late")
            and (number in causes or number not in failures)
        ]

    def _follow(self, cases: list[Case], routes: dict[int, Route]) -> dict[int, list[Result]]:
        """The results of each program, up to the first in which the passes did something."""
        table = self.settings.table
        programs = {number: Program.read(cases[number].text, table) for number in routes}
        waiting: dict[str, list[int]] = defaultdict(list)
        for number, (first, *_) in routes.items():
            waiting[first].append(number)
        tries: dict[int, list[Result]] = defaultdict(list)
        starts = Counter[str]()
        while waiting and not (tries and time.time() > self.deadline):
            passes = min(waiting, key=lambda passes: (starts[passes], _lateness(passes)))
            starts[passes] += 1
            numbers = waiting.pop(passes)
            batch = [programs[number] for number in numbers]
            decided = decide_all(batch, self.rewriter.with_passes(passes), self.settings)
            for number, result in zip(numbers, decided, strict=True):
                tries[number].append(discounted(result, table))
                rest = routes[number][len(tries[number]) :]
                if rest and _is_idle(tries[number][-1]):
                    waiting[rest[0]].append(number)
                if time.time() > self.deadline + _GRACE_SECONDS:
                    break
        return tries

    def halves(self) -> list["Round"]:
        part = range(self.size) if self.part is None else self.part
        middle = len(part) // 2
        return [replace(self, part=half) for half in (part[:middle], part[middle:])] * (middle > 0)

    def _routed(self, draw: random.Random) -> dict[Case, Route]:
        tool = self.rewriter
        if not tool.awaits_passes:
            return dict.fromkeys(self._cases(self.size, self.weights, draw), (tool.pipeline,))
        focused: dict[Case, Route] = {}
        if self.focuses and (chosen := focus(tool, self.effects, draw)):
            flag, favoured = chosen
            weights = {op: weight * self.weights.get(op, 1) for op, weight in favoured.items()}
            for case in self._cases(self.size // _ONE_FOCUSED_IN, weights, draw):
                focused[case] = after(flag, case, conversion_of(case, tool, self.number))
        cases = self._cases(self.size - len(focused), self.weights, draw)
        routes = route(cases, tool, self.number, self.effects, draw)
        return dict(zip(cases, routes, strict=True)) | focused

    def _cases(self, size: int, weights: Mapping[str, float], draw: random.Random) -> list[Case]:
        """New programs, and a few that were seen before, which mostly meet other passes now."""
        drawn = generate(
            draw.getrandbits(64),
            size,
            ops=self.ops,
            targets=self.targets,
            version=self.rewriter.version,
            weights=weights,
        )
        repeats = count(-max(size // _ONE_REPEAT_IN, _LEAST_REPEATS))
        return [c for c in drawn if not probably_in(self.seen, digest(c.text)) or next(repeats) < 0]


def _lateness(passes: str) -> int:
    """Routes mostly take this order, so the tool is seldom started twice on the same passes."""
    return 2 if "to-spirv" in passes else int(passes == pipelines.CANONICALIZE)


def _is_idle(result: Result) -> bool:
    unchanged = result.verdict in (Verdict.PROVED, Verdict.TESTED) and not result.changed
    return unchanged or result.verdict == Verdict.DECLINED


def _counted(tries: list[Result]) -> Result:
    """The last, but a proof of what was left unchanged does not hide that a conversion declined."""
    declined = [each for each in tries if each.verdict == Verdict.DECLINED]
    return declined[0] if declined and _is_idle(tries[-1]) else tries[-1]


def _kept(
    case: Case, result: Result, cause: Cause | None, tries: list[Result], table: OpTable[OpDef]
) -> Decided:
    ops = tuple(case.ops)
    return Decided(
        digest(case.text),
        result.verdict,
        result.passes,
        ops,
        result.target_ops,
        result.unsupported,
        [(each.passes, effect(case, each, table)) for each in tries],
        cause,
        result.reason.split(": ", 1)[-1] if result.obstacle == "rejected" else "",
        result.changed and result.verdict.is_decided,
    )
