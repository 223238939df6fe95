"""What a campaign has seen so far. It is stored whole, and read back to resume."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

from verify.campaign import findings
from verify.campaign.effects import Effects
from verify.campaign.findings import Finding
from verify.campaign.rounds import Decided
from verify.campaign.seen import Seen
from verify.campaign.triage.causes import Cause
from verify.refinement.verdict import Verdict

_PATIENCE = 30  # Failures after which an op that fails on its own is drawn half as often.
_LEAST_WEIGHT = 0.25
_WEIGHT_OF_A_HANG = 0.001  # Each costs more than a round does.


def _tables(stored: dict[str, dict[str, int]]) -> defaultdict[str, Counter[str]]:
    return defaultdict(Counter, {name: Counter(counts) for name, counts in stored.items()})


class Tally:
    def __init__(self, stored: dict[str, Any], seen: bytes) -> None:
        coverage, state = stored.get("coverage", {}), stored.get("campaign", {})
        self.earlier_seconds: float = stored.get("seconds", 0.0)
        self.rounds: int = state.get("rounds", 0)
        self.op_count: int = state.get("op_count", 0)
        self.lost: int = state.get("lost", 0)
        self.counts = Counter[str](stored.get("counts", {}))
        self.changed: int = stored.get("changed", 0)
        self.unsupported = Counter[str](stored.get("unsupported", {}))
        self.target_ops = Counter[str](coverage.get("target_ops", {}))
        self.source_ops = _tables(coverage.get("source_ops", {}))
        self.pipelines = _tables(coverage.get("pipelines", {}))
        self.findings: dict[str, Finding] = {f["id"]: f for f in stored.get("findings", ())}
        self.effects = Effects(state.get("effects", {}))
        self.seen = Seen(seen)
        self.hung = {x["passes"] for x in self.findings.values() if x.get("obstacle") == "hung"}

    def add(self, decided: Sequence[Decided], limit: float, seconds: float) -> bool:
        """Count programs that are new, up to a total of `limit`. Says if a finding has changed."""
        repeated = self.seen.holds([each.hash for each in decided])
        examples = {each.cause: each.cause for each in decided if each.cause and each.cause.example}
        new, changed = [], False
        for each, repeat in zip(decided, repeated, strict=True):
            if self.counts.total() >= limit:
                break
            for passes, effect in each.effects:
                self.effects.add(passes, effect)
            if not repeat:
                new.append(each.hash)
                self._count(each)
            if each.cause:
                cause = examples.pop(each.cause, each.cause)
                changed |= self._attribute(cause, not repeat, seconds)
        self.seen.add(new)
        return changed

    def _count(self, program: Decided) -> None:
        self.counts[program.verdict] += 1
        self.changed += program.changed
        self.op_count += len(program.ops)
        self.unsupported.update(program.unsupported)
        self.target_ops.update(set(program.target_ops))
        if program.passes:
            self.pipelines[program.passes][program.verdict] += 1
        for op in set(program.ops):
            self.source_ops[op][program.verdict] += 1

    def _attribute(self, cause: Cause, counts: bool, seconds: float) -> bool:
        """A program that was counted under other passes can still bring a new cause."""
        id = self._id_of(cause)
        earlier = self.findings.get(id)
        changed = False
        if cause.example and (
            not earlier or findings.size(cause.example.source) < findings.size(earlier["source"])
        ):
            first_seen = {"seconds": round(seconds, 1), "programs": self.counts.total()}
            history = findings.history(earlier) if earlier else {}
            self.findings[id] = findings.entry(cause) | {"first_seen": first_seen} | history
            if cause.example.obstacle == "hung":
                self.hung.add(cause.example.passes)
            changed = True
        if id in self.findings:
            self.findings[id]["count"] += counts or not earlier
            changed |= findings.learn(self.findings[id], cause)
        return changed

    def _id_of(self, cause: Cause) -> str:
        """A finding that was stored under its format 1 id keeps it, and takes in its group."""
        if cause.group in self.findings:
            return cause.group
        older = (id for id, each in self.findings.items() if each.get("group") == cause.group)
        is_stored = cause.id in self.findings and "group" not in self.findings[cause.id]
        return next(older, cause.id if is_stored else cause.group)

    @property
    def causes(self) -> tuple[Cause, ...]:
        return tuple(x for id in sorted(self.findings) for x in findings.signs(self.findings[id]))

    def weights(self) -> dict[str, float]:
        """Less of the ops that keep failing for a known cause, or that no pass rewrites."""
        failures, hanging = Counter[str](), set[str]()
        for finding in self.findings.values():
            cause = Cause.from_key(finding["cause"])
            ops = {op.partition("<")[0] for op in cause.ops}
            if len(ops) == 1 and cause.verdict != Verdict.INVALID:
                hanging.update(ops if finding.get("obstacle") == "hung" else ())
                failures[ops.pop()] += finding["count"]
        failing = {op: max(1 / (1 + n / _PATIENCE), _LEAST_WEIGHT) for op, n in failures.items()}
        inert = dict.fromkeys(self.effects.inert(), _LEAST_WEIGHT)
        return failing | inert | dict.fromkeys(hanging, _WEIGHT_OF_A_HANG)

    def document(
        self, seconds: float, ops: Iterable[str], target_ops: Iterable[str], passes: Iterable[str]
    ) -> dict[str, Any]:
        """The last three say what could have been reached."""
        total = self.counts.total()
        return {
            "seconds": round(seconds, 2),
            "counts": dict(self.counts),
            "changed": self.changed,
            "findings": findings.worst_first(self.findings.values()),
            "unsupported": dict(self.unsupported.most_common()),
            "coverage": {
                "programs_per_second": round(total / max(seconds, 1e-9), 1),
                "mean_ops": round(self.op_count / max(total, 1), 2),
                "source_ops": {op: dict(self.source_ops[op]) for op in sorted(self.source_ops)},
                "target_ops": dict(sorted(self.target_ops.items())),
                "pipelines": {name: dict(counts) for name, counts in self.pipelines.items()},
                "never": {
                    "source_ops": sorted(set(ops) - {*self.source_ops, *self.target_ops}),
                    "target_ops": sorted(set(target_ops) - set(self.target_ops)),
                    "pipelines": [name for name in passes if name not in self.pipelines],
                },
            },
            "campaign": {
                "rounds": self.rounds,
                "op_count": self.op_count,
                "lost": self.lost,
                "seen_bytes": self.seen.saved_bytes,
                "effects": self.effects.counts,
            },
        }
