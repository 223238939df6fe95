"""One round of fuzzing. It depends on its arguments alone, so it may run anywhere."""

import gc
import random
import re
import time
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from strategies.generation import Case, generate
from verify.campaign.causes import Cause, discounted
from verify.campaign.seen import digest, probably_in
from verify.campaign.triage import Triage, with_passes
from verify.decide.judge import decide_all
from verify.decide.program import Program
from verify.decide.result import Result
from verify.decide.rewriters import passes_of, version_of
from verify.decide.settings import Rewriter, Settings
from verify.tools import pipelines
from verify.tools.mlir_opt import REJECTED, Tool

_REPEATED = 0.2  # The share of programs seen before that run again, most under other passes.
_CONVERTED = 0.5
_CANONICALIZED = 0.5  # Of the programs that are not converted, and that another pass would take.
_REWRITES_PER_ROUND = 4
_COLLECT_EVERY = 7
_GRID = re.compile(r"vector<\d+x\d")


class Decided(NamedTuple):
    """What a campaign keeps of one program."""

    hash: int
    verdict: str
    passes: str
    ops: tuple[str, ...]
    target_ops: tuple[str, ...]
    unsupported: tuple[str, ...]
    cause: Cause | None = None


@dataclass(frozen=True)
class Round:
    """`part` narrows it to some of its programs, to find one that kills a worker."""

    rewriter: Rewriter
    settings: Settings
    ops: tuple[str, ...] | None
    targets: tuple[str, ...] | None
    seed: int
    deadline: float
    number: int = 0
    size: int = 0
    known: tuple[Cause, ...] = ()
    weights: Mapping[str, float] | None = None
    seen: bytes = field(default=b"", repr=False)
    part: range | None = None

    def __call__(self) -> list[Decided]:
        if self.number and time.time() > self.deadline:
            return []
        if self.number % _COLLECT_EVERY == 0:
            gc.collect()  # The command collects seldom, and old garbage would pile up.
        draw = random.Random(f"{self.seed}:{self.number}")
        cases = generate(
            draw.getrandbits(64),
            self.size,
            ops=self.ops,
            targets=self.targets,
            version=version_of(self.rewriter),
            weights=self.weights,
        )
        cases = [
            c
            for c in cases
            if not probably_in(self.seen, digest(c.text)) or draw.random() < _REPEATED
        ]
        batches = defaultdict(list)
        for number, passes in enumerate(self._pipelines(cases, draw)):
            if self.part is None or number in self.part:
                batches[passes].append(number)
        results: dict[int, Result] = {}
        for passes, numbers in batches.items():
            programs = [Program.read(cases[number].text) for number in numbers]
            decided = decide_all(programs, with_passes(self.rewriter, passes), self.settings)
            for number, result in zip(numbers, decided, strict=True):
                results[number] = discounted(result)
                if time.time() > self.deadline:
                    break
        failures = {n: (cases[n], result) for n, result in results.items() if result.is_finding}
        triage = Triage(self.rewriter, self.settings, list(self.known), self.deadline)
        causes = dict(triage.causes(failures))
        return [
            _kept(cases[number], results[number], causes.get(number))
            for number in sorted(results)
            if _counts(results[number]) and (number in causes or number not in failures)
        ]

    def halves(self) -> list["Round"]:
        part = range(self.size) if self.part is None else self.part
        middle = len(part) // 2
        return [replace(self, part=half) for half in (part[:middle], part[middle:])] * (middle > 0)

    def _pipelines(self, cases: Sequence[Case], draw: random.Random) -> list[str]:
        """A few for each round, since each costs a start of the tool."""
        tool = self.rewriter
        if not isinstance(tool, Tool) or tool.passes is not None:
            return [passes_of(tool)] * len(cases)
        names = tool.pass_names
        conversions = pipelines.conversions(tool.version, names)
        conversion = conversions[self.number // 2 % len(conversions) if self.number % 2 else 0]
        dialects = [{op.partition(".")[0] for op in case.ops} for case in cases]
        choices = (pipelines.rewrites([name], names) for name in sorted(set().union(*dialects)))
        each = [draw.choice(flags) for flags in choices if flags]
        chosen = set(draw.sample(each, min(len(each), _REWRITES_PER_ROUND)))

        def pipeline(case: Case, used: set[str]) -> str:
            # SPIR-V has no n-D vectors, so a conversion mostly declines them.
            converted = 0 if "spirv" in used else _CONVERTED / (3 if _GRID.search(case.text) else 1)
            if draw.random() < converted:
                return conversion
            fitting = [flag for flag in pipelines.rewrites(used, names) if flag in chosen]
            plain = not fitting or draw.random() < _CANONICALIZED
            return "--canonicalize" if plain else draw.choice(fitting)

        return list(map(pipeline, cases, dialects))


def standard_pipelines(tool: Tool, dialects: set[str]) -> list[str]:
    if tool.passes is not None:
        return [tool.passes]
    conversions = pipelines.conversions(tool.version, tool.pass_names)
    return [*conversions, "--canonicalize", *pipelines.rewrites(dialects, tool.pass_names)]


def _counts(result: Result) -> bool:
    """A program that this version of MLIR cannot say, or will not take, was never tried."""
    unspellable = result.verdict == "unsupported" and " in MLIR " in result.reason
    return not unspellable and REJECTED not in result.reason


def _kept(case: Case, result: Result, cause: Cause | None) -> Decided:
    ops = tuple(case.ops)
    return Decided(
        digest(case.text),
        result.verdict,
        result.passes,
        ops,
        result.target_ops,
        result.unsupported,
        cause,
    )
