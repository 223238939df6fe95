"""Grouping failures by cause, under ids that hold across runs and seeds."""

import re
from collections import Counter
from dataclasses import dataclass, field, replace
from hashlib import sha256

from verify.decide.program import Program
from verify.decide.result import Result
from verify.ir.program import Operation
from verify.ir.types import (
    BF16,
    F16,
    F64,
    I8,
    I16,
    I64,
    FloatType,
    IntType,
    TensorType,
    Type,
    VectorType,
    nested_types,
)
from verify.tools import pipelines

_CAPABILITY = {I8: "Int8", I16: "Int16", I64: "Int64", F16: "Float16", F64: "Float64"}
_NATIVE_WIDTHS = (1, 32)
_FILLER = ("constant", "Constant", "return", "Return", "ReturnValue")


@dataclass(frozen=True)
class Cause:
    """What a failure is put down to.

    Wrong values and crashes go by the ops of the smallest program, invalid output by the rule
    that it breaks. Where a conversion emulates a type, nearly every op shows the same fault, so
    those go by what they `need` instead. So do crashes that need an unusual shape.
    """

    verdict: str
    blame: str = ""
    ops: tuple[str, ...] = ()
    rule: str = ""
    needs: tuple[str, ...] = ()
    example: Result | None = field(default=None, compare=False)

    @staticmethod
    def of(failure: Result) -> "Cause":
        """`ops`, `rule` and `needs` are all filled in. `essence` keeps what counts."""
        program = Program.read(failure.source)
        functions = [placed.function for placed in program.placed.modules[0].functions()]
        ops = [op for function in functions for op in function.body]
        counts = Counter(_label(op) for op in ops if not _is_filler(op))
        labels = sorted(name for name, count in counts.items() for _ in range(min(count, 2)))
        converts = "to-spirv" in (failure.blame or failure.passes) or not failure.passes
        env = program.placed.target_env or ""
        needs: set[str] = set()
        for op in (op for op in ops if not _is_filler(op)):
            needs |= _emulations(op, env) if converts and failure.verdict == "refuted" else set()
            needs |= _odd_shapes(op) if failure.verdict == "crash" else set()
        return Cause(
            failure.verdict,
            pipelines.pass_name(failure.blame),
            tuple(labels or sorted({op.name for op in ops[:-1]})),
            failure.rule,
            tuple(sorted(needs)),
            failure,
        )

    def essence(self) -> "Cause":
        if self.needs:
            blame = self.blame if self.verdict == "crash" else ""
            return replace(self, blame=blame, ops=(), needs=self.needs[:1])
        return replace(self, ops=()) if self.rule else self

    def explains(self, other: "Cause", passes: str) -> bool:
        """Whether `other`, a failure that is not shrunk, holds all that this cause needs."""
        kindless = Counter(op.partition("<")[0] for op in other.ops if "<" in op)
        return (
            (self.verdict, self.rule) == (other.verdict, other.rule)
            and self.blame in passes
            and Counter(self.ops) <= Counter(other.ops) + kindless
            and set(self.needs) <= set(other.needs)
        )

    @property
    def key(self) -> list[object]:
        return [self.verdict, self.blame, list(self.ops), self.rule, list(self.needs)]

    @staticmethod
    def from_key(key: list[object]) -> "Cause":
        return Cause(*(tuple(part) if isinstance(part, list) else part for part in key))  # type: ignore[arg-type]

    @property
    def id(self) -> str:
        words = self.needs[0].split() if self.needs else [_short(op) for op in self.ops]
        return stable_id("-".join(list(dict.fromkeys(words))[:2]) or self.verdict, self.key)

    def title(self, example: "Cause") -> str:
        if self.needs:
            return self.needs[0]
        return " + ".join(example.ops).replace("<max", "<min/max")


def stable_id(stem: str, key: object) -> str:
    safe = re.sub(r"[^A-Za-z0-9_-]+", "-", stem)[:40].strip("-")
    return f"{safe}-{sha256(ascii(key).encode()).hexdigest()[:6]}"


def _short(label: str) -> str:
    return label.partition("<")[0].rpartition(".")[2]


def _odd_shapes(op: Operation) -> set[str]:
    types = [value.type for value in op.operands + op.results]
    if any(isinstance(type, VectorType) and not type.shape for type in types):
        return {"0-D vectors"}
    on_tensors = op.dialect in ("arith", "math") and isinstance(types[-1], TensorType)
    return {"tensor arithmetic"} if on_tensors else set()


def _is_filler(op: Operation) -> bool:
    return op.name.rpartition(".")[2] in _FILLER


def _emulations(op: Operation, env: str) -> set[str]:
    types = {part for value in op.operands + op.results for part in nested_types(value.type)}
    place = "in arith" if op.dialect == "arith" else "outside arith"
    return {f"emulated {kind} {place}" for type in types if (kind := _emulation(type, env))}


def _label(op: Operation) -> str:
    """A minimum shares its code with its maximum, and a fault that `add` shows, any kind may."""
    kind = op.attributes.get("kind")
    return (f"{op.name}<{kind}>" if kind not in (None, "add") else op.name).replace("<min", "<max")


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
    if result.verdict == "refuted" and result.left and Cause.of(result).needs:
        return replace(result, verdict="declined", reason=f"left {', '.join(result.left)}")
    return result
