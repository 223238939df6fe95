"""The one invocation of a kernel that a witness names."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from verify.semantics.launch import ALONG_AXES, ID_WIDTH, Invocation
from verify.terms.term import Term, const


@dataclass(eq=False)
class GivenInvocation(Invocation):
    shown: Mapping[str, Any] = field(default_factory=dict)

    def peek(self, name: str, axis: int = 0) -> Term:
        """What the witness leaves out was not read: an id of 0 and a size of 1 will do."""
        given = self.shown.get(name, int(not name.endswith("_id")))
        return const(given[axis] if name in ALONG_AXES else given, ID_WIDTH)
