"""A verdict on a pair, with what goes with it."""

from dataclasses import field
from typing import Any

from verify.records import frozen
from verify.refinement.verdict import Verdict


@frozen
class Outcome:
    verdict: Verdict
    reason: str = ""
    assumptions: tuple[str, ...] = ()
    witness: dict[str, Any] = field(default_factory=dict)
    unsupported: tuple[str, ...] = ()
    bound: dict[str, Any] = field(default_factory=dict)
