"""The verdict on one function."""

import re
from dataclasses import field
from typing import Any

from verify.records import frozen
from verify.refinement.verdict import FINDINGS, Verdict

_ODD_WIDTH = re.compile(r"i(?!(?:1|8|16|32|64)$)\d+")
_PARTICULARS = re.compile(r"^\S+:\d+:\d+: |'[^']*'|\w+<.*>|\b[if]\d+\b|\bindex\b|#?\d+|@\w+")
_ALWAYS_SHOWN = {"file", "function", "verdict", "reason", "assumptions", "witness", "changed"}


@frozen
class Result:
    """Its fields are those of an entry in `results`; see docs/formats.md."""

    verdict: Verdict
    reason: str = ""
    file: str = ""
    line: int = 0
    function: str = ""
    assumptions: tuple[str, ...] = ()
    witness: dict[str, Any] = field(default_factory=dict)
    unsupported: tuple[str, ...] = ()
    bound: dict[str, Any] = field(default_factory=dict)
    tool: str = ""
    tool_version: str = ""
    passes: str = ""
    source: str = ""
    target: str = ""
    target_ops: tuple[str, ...] = ()
    left: tuple[str, ...] = ()  # Ops that the passes should have converted.
    obstacle: str = ""  # "hung", "internal", "late", "limit", "rejected", "unread", "unspellable"
    unvalidated: str = ""  # Why spirv-val was not asked, though it was wanted.
    blame: str = ""
    pattern: str = ""
    stack: str = ""
    report: str = ""  # The address of a public one.
    reference: str = ""
    confirmation: dict[str, str] = field(default_factory=dict)
    changed: bool = False
    id: str = ""
    former_ids: tuple[str, ...] = ()
    pass_name: str = ""  # With `step` and `scope`, for a result from a log.
    step: int = 0
    scope: str = ""

    def but(self, **changes: Any) -> "Result":
        """As `dataclasses.replace`, which is slow with so many fields."""
        other = object.__new__(Result)
        other.__dict__ = vars(self) | changes
        return other

    def __reduce__(self) -> tuple[Any, ...]:
        """Without the names of the fields, which one process would read for all the workers."""
        return Result, tuple(vars(self).values())

    @property
    def is_finding(self) -> bool:
        return self.verdict in FINDINGS

    @property
    def untried(self) -> bool:
        """Whether the tool cannot say the program or will not take it, or time ran out."""
        return self.obstacle in ("rejected", "unspellable", "late")

    @property
    def rule(self) -> str:
        """The rule that invalid output breaks: its diagnostic, without op, types and numbers."""
        if self.verdict != Verdict.INVALID:
            return ""
        _, wrong_type, got = self.reason.partition("but got '")
        if not wrong_type:
            return " ".join(_PARTICULARS.sub(" ", self.reason).split())
        kinds = re.findall(r"^tensor|^!sp\w+.array|index|b?f\d+|i\d+", got)
        return f"a wrong type: {_ODD_WIDTH.sub('an odd width', ''.join(kinds[:1]))}"

    def as_json(self) -> dict[str, Any]:
        return {
            "pass" if name == "pass_name" else name: list(value)
            if isinstance(value, tuple)
            else value
            for name, value in vars(self).items()
            if (value or name in _ALWAYS_SHOWN) and name != "target_ops"
        }
