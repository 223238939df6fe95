"""How a cause shows in a program, so that its later failures are known without a run."""

from collections import Counter
from dataclasses import dataclass, field, replace

from strategies.ops.bodies import SCAFFOLDING
from strategies.ops.catalogue import OPS, VALUE_OPS
from verify.campaign.ids import stable_id
from verify.campaign.triage.manners import NO_TRIP, manners
from verify.campaign.triage.traits import (
    ODDITIES,
    emulates,
    is_filler,
    lowered_name,
    oddity,
    spans_passes,
    traits,
)
from verify.decide.result import Result
from verify.ir.program import Operation
from verify.ir.text.syntax import OpTable
from verify.ir.types import I1, element_of
from verify.refinement.verdict import Verdict
from verify.refinement.witness import LOOPS
from verify.rewriters.program import Program
from verify.semantics.definition import OpDef
from verify.tools.mlir_opt import pipelines

_ACCESSES = ("memref.load", "memref.store")


@dataclass(frozen=True)
class Cause:
    """What a failure is put down to.

    It goes by the ops of the smallest program, but invalid output mostly by the rule
    that it breaks. Some faults show in nearly every op, as where a type is emulated, so those go
    by the trait that the program `needs` instead. Several may be signs of one `group`.
    """

    verdict: str
    blame: str = ""
    ops: tuple[str, ...] = ()
    rule: str = ""
    needs: tuple[str, ...] = ()
    manners: tuple[str, ...] = ()
    group: str = ""  # The id of its finding.
    example: Result | None = field(default=None, compare=False)
    example_ops: tuple[str, ...] = field(default=(), compare=False)

    @staticmethod
    def of(failure: Result, table: OpTable[OpDef]) -> "Cause":
        """`ops`, `rule` and `needs` are all filled in. `essence` keeps what counts."""
        placed = Program.read(failure.source, table).placed
        ops = [op for each in placed.modules[0].functions() for op in each.function.walk()]
        counts = Counter(_label(op, failure) for op in ops if not is_filler(op.name))
        labels = sorted(name for name, count in counts.items() for _ in range(min(count, 2)))
        names = tuple(labels or sorted({op.name for op in ops[:-1]}))
        return Cause(
            failure.verdict,
            pipelines.pass_name(failure.blame),
            names,
            failure.rule,
            tuple(sorted(traits(failure, ops, placed.target_env or ""))),
            manners(failure, ops),
            example=failure,
            example_ops=names,
        )

    def essence(self) -> "Cause":
        if self.needs:
            blame = "" if spans_passes(self.needs) else self.blame
            return replace(self, blame=blame, ops=(), rule="", needs=self.needs[:1], manners=())
        if self.manners[1:]:
            return replace(self, manners=self.manners[:1]).essence()
        if (ops := _without_scaffolding(self.ops)) != self.ops:
            return replace(self, ops=ops, example_ops=ops).essence()
        converts = not self.blame or "to-spirv" in self.blame
        # Where another pass needs several ops, it mostly hands them all to one faulty folder.
        by_ops = len(self.ops) == 1 or self.blame == pipelines.pass_name(pipelines.CANONICALIZE)
        if not self.rule or (by_ops and not converts):
            return replace(self, rule="")
        # Each dialect's conversion can break the same rule in its own way.
        own = (name for name in self._dialects if self.blame == f"convert-{name}-to-spirv")
        return replace(self, ops=tuple(own), manners=())

    def without_oddities(self) -> "Cause":
        odd = tuple(f"<{kind}>" for kind in ODDITIES)
        labels = Counter(op.partition("<")[0] if op.endswith(odd) else op for op in self.ops)
        return replace(self, ops=tuple(sorted(x for x in labels for _ in range(min(labels[x], 2)))))

    @property
    def _dialects(self) -> set[str]:
        return {op.partition(".")[0] for op in self.ops}

    @property
    def _has_a_loop(self) -> bool:
        return any(op.endswith(LOOPS) for op in self.ops)

    def explains(self, other: "Cause", passes: str) -> bool:
        """Whether `other`, a failure that is not shrunk, holds all that this cause needs."""
        kindless = (op.partition("<")[0] for op in other.ops if "<" in op)
        return (
            self.verdict == other.verdict
            and self.rule in ("", other.rule)
            and self.blame in passes
            and Counter(self.ops) <= Counter([*other.ops, *kindless, *other._dialects])
            and set(self.needs) <= set(other.needs)
            and set(self.manners) <= set(other.manners)
            and not (self._has_a_loop and NO_TRIP in set(other.manners) - set(self.manners))
        )

    @property
    def key(self) -> list[object]:
        key: list[object] = [self.verdict, self.blame, list(self.ops), self.rule, list(self.needs)]
        return [*key, list(self.manners)] if self.manners else key

    @staticmethod
    def from_key(key: list[object]) -> "Cause":
        return Cause(*(tuple(part) if isinstance(part, list) else part for part in key))  # type: ignore[arg-type]

    @property
    def id(self) -> str:
        """As format 1 gave it, when each sign was a finding of its own."""
        ops = [] if self.rule else [_short(op) for op in self.ops]
        words = self.needs[0].split() if self.needs else ops
        return stable_id("-".join(list(dict.fromkeys(words))[:2]) or self.verdict, self.key[:5])

    @property
    def former_ids(self) -> set[str]:
        """The first folders of format 1 did not tell a broken rule's dialects apart."""
        return {self.id, replace(self, ops=()).id} if self.rule else {self.id}

    @property
    def title(self) -> str:
        if self.needs:
            return self.needs[0]
        return " + ".join(self.example_ops).replace("<max", "<min/max")


def _without_scaffolding(labels: tuple[str, ...]) -> tuple[str, ...]:
    """A fault in a loop or a view shows only through some arithmetic or access, and any will do."""
    names = {label.partition("<")[0]: label for label in labels}
    if not names.keys() & (OPS - VALUE_OPS):
        return labels
    kept = [label for name, label in names.items() if name not in SCAFFOLDING]
    return tuple([label for label in kept if label.partition("<")[0] not in _ACCESSES] or kept)


def _short(label: str) -> str:
    return label.partition("<")[0].rpartition(".")[2]


def _label(op: Operation, failure: Result) -> str:
    """The op, and the kind of it where that has code of its own.

    A minimum shares its code with its maximum, and a fault that `add` shows, any kind may.
    Conversions have a pattern for each cast from or to booleans.
    """
    kind = op.attributes.get("kind")
    if "to-spirv" in failure.passes and len(op.operands) == len(op.results) == 1:
        before, after = (element_of(value.type) == I1 for value in op.operands + op.results)
        kind = kind if before == after else "from i1" if before else "to i1"
    name = lowered_name(op.name) if "to-spirv" in (failure.blame or failure.passes) else op.name
    if kind in (None, "add"):
        return f"{name}<{odd}>" if (odd := oddity(op)) else name
    return f"{name}<{kind}>".replace("<min", "<max")


def discounted(result: Result, table: OpTable[OpDef]) -> Result:
    """A campaign does not report a wrong value where an op on an emulated type was left.

    That op sits between casts, and no compiler has yet chosen what their high bits will be. The
    same goes for any constant left beside a 32-bit index, as it may be one that does not fit.
    """
    if result.verdict != Verdict.REFUTED or not result.left:
        return result
    may_not_fit = "arith.constant" in result.left and "index-fits" in result.assumptions
    if may_not_fit or emulates(Cause.of(result, table).needs):
        return replace(result, verdict=Verdict.DECLINED, reason=f"left {', '.join(result.left)}")
    return result
