"""The outcome of a command, as the Python API returns it."""

from dataclasses import dataclass
from typing import Any

from verify.refinement.verdict import PASSING, Verdict


@dataclass(frozen=True, repr=False)
class Report:
    """`document` is the object that `--json` prints; docs/formats.md lists its fields."""

    document: dict[str, Any]

    @property
    def counts(self) -> dict[str, int]:
        return self.document["counts"]

    @property
    def results(self) -> list[dict[str, Any]]:
        return self.document["results"]

    @property
    def findings(self) -> list[dict[str, Any]]:
        return self.document["findings"]

    @property
    def ok(self) -> bool:
        """Whether the command would exit with status 0."""
        return self.exit_status() == 0

    def exit_status(self, *, require_proof: bool = False) -> int:
        if any(not finding.get("known") for finding in self.findings):
            return 1
        if self.document.get("stalled"):
            return 3
        if Verdict.ERROR in self.counts:
            return 2
        if self.document.get("lost"):
            return 3
        if require_proof:
            return 0 if set(self.counts) == {Verdict.PROVED} else 3
        return 0 if self.findings or any(verdict in self.counts for verdict in PASSING) else 3

    def render(self, format: str = "text") -> str:
        """As "text", "json", "html", "junit", "sarif" or "markdown"."""
        from reports.render import render  # Late, for a quick start.

        return render(self.document, format)

    def __str__(self) -> str:
        return self.render()

    def __repr__(self) -> str:
        return f"Report({self.counts})"
