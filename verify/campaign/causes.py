"""Grouping failures by cause, under ids that hold across runs and seeds."""

import re
from collections import Counter
from dataclasses import dataclass, field, replace
from hashlib import sha256

from verify.decide.program import Program
from verify.decide.result import Result
from verify.ir.program import Operation
from verify.ir.types import BF16, F16, F64, I8, I16, I64, FloatType, IntType, Type, nested_types
from verify.tools import pipelines

_CAPABILITY = {I8: "Int8", I16: "Int16", I64: "Int64", F16: "Float16", F64: "Float64"}
_NATIVE_WIDTHS = (1, 32)
_FILLER = ("constant", "Constant", "return", "Return", "ReturnValue")


@dataclass(frozen=True)
class Cause:
    """What a failure is put down to.

    Wrong values and crashes go by the ops of the smallest program, invalid output by the rule
    that it breaks. Where a conversion emulates a type, nearly every op shows the same fault, so
    those go by the kind of type instead.
    """

    verdict: str
    blame: str = ""
    ops: tuple[str, ...] = ()
    rule: str = ""
    emulated: tuple[str, ...] = ()
    example: Result | None = field(default=None, compare=False)

    @staticmethod
    def of(failure: Result) -> "Cause":
        """`ops`, `rule` and `emulated` are all filled in. `essence` keeps what counts."""
        program = Program.read(failure.source)
        functions = [placed.function for placed in program.placed.modules[0].functions()]
        ops = [op for function in functions for op in function.body]
        counts = Counter(_label(op) for op in ops if not _is_filler(op))
        labels = sorted(name for name, count in counts.items() for _ in range(min(count, 2)))
        converts = "to-spirv" in (failure.blame or failure.passes) or not failure.passes
        env = program.placed.target_env or ""
        kinds = {kind for op in ops if not _is_filler(op) for kind in _emulations(op, env)}
        return Cause(
            failure.verdict,
            pipelines.pass_name(failure.blame),
            tuple(labels or sorted({op.name for op in ops[:-1]})),
            failure.rule,
            tuple(sorted(kinds)) if converts and failure.verdict == "refuted" else (),
            failure,
        )

    def essence(self) -> "Cause":
        if self.emulated:
            return replace(self, blame="", ops=(), emulated=self.emulated[:1])
        return replace(self, ops=()) if self.rule else self

    def explains(self, other: "Cause", passes: str) -> bool:
        """Whether `other`, a failure that is not shrunk, holds all that this cause needs."""
        return (
            (self.verdict, self.rule) == (other.verdict, other.rule)
            and self.blame in passes
            and Counter(self.ops) <= Counter(other.ops)
            and set(self.emulated) <= set(other.emulated)
        )

    @property
    def key(self) -> list[object]:
        return [self.verdict, self.blame, list(self.ops), self.rule, list(self.emulated)]

    @staticmethod
    def from_key(key: list[object]) -> "Cause":
        return Cause(*(tuple(part) if isinstance(part, list) else part for part in key))  # type: ignore[arg-type]

    @property
    def id(self) -> str:
        named = [kind.split(" ")[0] for kind in self.emulated] or [
            op.split("<")[0].rpartition(".")[2] for op in self.ops
        ]
        stem = "-".join(list(dict.fromkeys(named))[:2]) or self.verdict
        return stable_id(f"emulated-{stem}" if self.emulated else stem, self.key)

    def title(self, example: "Cause") -> str:
        if self.emulated:
            return f"emulated {self.emulated[0]}"
        return " + ".join(example.ops).replace("<max", "<min/max")


def stable_id(stem: str, key: object) -> str:
    safe = re.sub(r"[^A-Za-z0-9_-]+", "-", stem)[:40].strip("-")
    return f"{safe}-{sha256(ascii(key).encode()).hexdigest()[:6]}"


def _is_filler(op: Operation) -> bool:
    return op.name.rpartition(".")[2] in _FILLER


def _emulations(op: Operation, env: str) -> set[str]:
    types = {part for value in op.operands + op.results for part in nested_types(value.type)}
    place = "in arith" if op.dialect == "arith" else "outside arith"
    return {f"{kind} {place}" for type in types if (kind := _emulation(type, env))}


def _label(op: Operation) -> str:
    """A minimum and its maximum share their code, and so their faults."""
    kind = op.attributes.get("kind")
    return (f"{op.name}<{kind}>" if kind else op.name).replace("<min", "<max")


def _emulation(type: Type, env: str) -> str:
    if not isinstance(type, IntType | FloatType) or type.width in _NATIVE_WIDTHS:
        return ""
    capability = _CAPABILITY.get(IntType(type.width) if isinstance(type, IntType) else type)
    if capability and re.search(rf"\b{capability}\b", env):
        return ""
    if isinstance(type, FloatType):
        return "half floats" if type in (F16, BF16) else "wide floats"
    return "narrow integers" if type.width < 32 else "wide integers"


def discounted(result: Result) -> Result:
    """A campaign does not report a wrong value where an op on an emulated type was left.

    That op sits between casts, and no compiler has yet chosen what their high bits will be.
    """
    if result.verdict == "refuted" and result.left and Cause.of(result).emulated:
        return replace(result, verdict="declined", reason=f"left {', '.join(result.left)}")
    return result
