"""What the command line and the Python API share: running a job, storing it, and the baseline."""

import os
import time
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

from reports import baseline
from reports.store import FORMAT, Folder
from strategies.environments import target_env
from verify import notices
from verify.campaign import findings
from verify.campaign.progress import Progress
from verify.commands.report import Report
from verify.decide.settings import Settings
from verify.refinement.assumptions import ASSUMPTIONS
from verify.refinement.refines import Options
from verify.rewriters.built_in import BuiltIn
from verify.rewriters.function import TextToText, as_rewriter
from verify.rewriters.protocol import Rewriter
from verify.tools.toolchain import beside

if TYPE_CHECKING:
    from verify.commands.checking import Input

PathLike = str | os.PathLike[str]

TIMEOUT, FUZZ_TIMEOUT = 10.0, 0.5
EXAMPLES = 1000


@dataclass(frozen=True, kw_only=True)
class Job:
    """The options that every command takes. No `rewriter` means the built-in one."""

    rewriter: TextToText | None = None
    target: str | None = None
    strict: bool = False
    no_assume: Sequence[str] = ()
    solver: str | None = None
    timeout: float | None = None
    spirv_val: bool = False
    confirm: bool = False
    explain: bool = True
    baseline: PathLike | None = None
    out: PathLike | None = None
    progress: Progress = lambda done, total, findings: None

    def settings(self, timeout: float = TIMEOUT, *, minimal: bool = True) -> Settings:
        """Raises `ValueError` or `ToolError` for an option that cannot be met."""
        target_env(self.target)
        for name in set(self.no_assume) - ASSUMPTIONS.keys():
            raise ValueError(f"unknown assumption '{name}'; there are {', '.join(ASSUMPTIONS)}")
        if self.solver not in (None, "z3"):
            raise ValueError(f"unknown solver '{self.solver}'; the choice is z3, or all installed")
        tool = self._rewriter.name
        if self.spirv_val:
            from verify.tools.spirv_val.validation import require_validator

            with beside(tool):
                require_validator()
        if self.confirm:
            from verify.execution.confirm import require_oracles

            with beside(tool):
                require_oracles()
        assumed = frozenset(() if self.strict else ASSUMPTIONS.keys() - set(self.no_assume))
        solvers = (self.solver,) if self.solver else ()
        options = Options(assumed, self.timeout or timeout, solvers, minimal=minimal)
        return Settings(self.target, options, self.spirv_val, self.confirm, self.explain, tool)

    def check(self, source: "Input", target: "Input | None" = None) -> Report:
        from verify.commands.checking import check

        settings = self.settings()
        return self._run(
            "check",
            lambda: (
                {"tool": self._rewriter.name if target is None else ""}
                | check(source, target, self._rewriter, settings, self.progress)
            ),
        )

    def fuzz(
        self,
        ops: Sequence[str] | None = None,
        examples: int | None = None,
        seconds: float | None = None,
        seed: int = 0,
        jobs: int = 1,
        cluster: str | None = None,
    ) -> Report:
        from verify.campaign.fuzz import Campaign
        from verify.commands.relay import heard_workers

        settings = self.settings(FUZZ_TIMEOUT, minimal=False)
        limit = EXAMPLES if examples is None and seconds is None else examples

        def work() -> dict[str, Any]:
            folder = Folder(self.out) if self.out else None
            campaign = Campaign(self._rewriter, settings, ops, self._environments(), seed, folder)
            with heard_workers(jobs, cluster) as submit:
                return campaign.run(submit, limit, seconds, self.progress)

        return self._run("fuzz", work)

    def sweep(self, op: str, jobs: int = 1, cluster: str | None = None) -> Report:
        from verify.commands.relay import heard_workers
        from verify.commands.sweep import sweep

        settings = self.settings(minimal=False)

        def work() -> dict[str, Any]:
            with heard_workers(jobs, cluster) as submit:
                return sweep(
                    op, self._rewriter, settings, self._environments(), submit, self.progress
                )

        return self._run("sweep", work)

    def replay(self, folder: PathLike) -> Report:
        from verify.commands.replay import replay

        stored = Folder(folder).load()
        return self._run("replay", lambda: replay(stored, self._rewriter, self.settings()))

    @cached_property
    def _rewriter(self) -> Rewriter:
        return as_rewriter(self.rewriter or BuiltIn())

    def _environments(self) -> list[str] | None:
        return [self.target] if self.target else None

    def _run(self, command: str, work: Callable[[], dict[str, Any]]) -> Report:
        known = baseline.known_ids(self.baseline) if self.baseline else set()
        folder = Folder(self.out) if self.out else None
        started = time.time()
        with notices.collected() as said, folder.writing(command) if folder else nullcontext():
            body = work()
            seconds = round(time.time() - started, 3)
            head = {"format": FORMAT, "command": command, "seconds": seconds, "results": []}
            document: dict[str, Any] = head | body
            if "tool" not in document:
                document["tool"] = self._rewriter.name
            if document["tool"] and self._rewriter.release:
                document["tool_version"] = self._rewriter.release
            for entry in document["findings"] + document["results"]:
                if "id" in entry:
                    entry["known"] = entry["id"] in known
            document |= said.as_json()
            if folder:
                for finding in document["findings"] if command in ("sweep", "replay") else ():
                    findings.store(finding, folder, self.settings())
                folder.save(document)
        return Report(document)
