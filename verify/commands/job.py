"""What the command line and the Python API share: running a job, storing it, and the baseline."""

import os
import time
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from functools import cached_property, partial
from typing import Any

from reports import baseline
from reports.store import FORMAT, Folder
from strategies.environments import target_env
from verify import notices
from verify.campaign.progress import Progress
from verify.commands.loading import Input, name_of
from verify.commands.report import Report
from verify.decide.settings import Settings
from verify.dialects.loading import Named, load_all
from verify.faults import UsageError, as_usage
from verify.ir.errors import Source
from verify.records import frozen
from verify.refinement.assumptions import ASSUMPTIONS
from verify.refinement.refines import Options
from verify.refinement.verdict import PASSING
from verify.rewriters.built_in import BuiltIn
from verify.rewriters.function import TextToText, as_rewriter
from verify.rewriters.protocol import Rewriter
from verify.semantics.bound import DEFAULT_TRIPS
from verify.tools.toolchain import beside

PathLike = str | os.PathLike[str]

TIMEOUT, FUZZ_TIMEOUT = 10.0, 0.5
EXAMPLES = 1000

_SAME = "the target is the source unchanged, so this run shows nothing about a pass"
UNCHANGED = "the passes changed nothing, so this run shows nothing about them"


@frozen(kw_only=True)
class Job:
    """The options that every command takes. No `rewriter` means the built-in one."""

    rewriter: TextToText | None = None
    target: str | None = None
    strict: bool = False
    no_assume: Sequence[str] = ()
    solver: str | None = None
    timeout: float | None = None
    unroll: int | None = None
    spirv_val: bool = False
    confirm: bool = False
    explain: bool = True
    dialects: Sequence[Named] = ()
    baseline: PathLike | None = None
    out: PathLike | None = None
    progress: Progress = lambda done, total, findings: None

    def settings(self, timeout: float = TIMEOUT, *, minimal: bool = True) -> Settings:
        """Raises `UsageError` or `ToolError` for an option that cannot be met."""
        with as_usage():
            target_env(self.target)
        for name in set(self.no_assume) - ASSUMPTIONS.keys():
            raise UsageError(f"unknown assumption '{name}'; there are {', '.join(ASSUMPTIONS)}")
        if self.unroll is not None and not (isinstance(self.unroll, int) and self.unroll > 0):
            raise UsageError(f"unroll must be a positive whole number, not {self.unroll!r}")
        if self.solver not in (None, "z3"):
            raise UsageError(f"unknown solver '{self.solver}'; the choice is z3, or all installed")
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
        unroll = self.unroll or DEFAULT_TRIPS
        options = Options(assumed, self.timeout or timeout, solvers, minimal=minimal, unroll=unroll)
        checks = self.spirv_val, self.confirm, self.explain
        return Settings(self.target, options, *checks, tool, load_all(self.dialects))

    def check(
        self,
        source: Input,
        target: Input | None = None,
        function: str | None = None,
        jobs: int = 1,
        each_pass: bool = False,
        step: int | None = None,
        decided: PathLike | None = None,
        *,
        records: bool = False,
    ) -> Report:
        """It is held against the record `decided`, or if it `records`, writes that."""
        from verify.commands.checking import Check

        check = Check(self._rewriter, self.settings(), function, jobs, each_pass, step)
        work = partial(check.run, source, target, self.progress)
        if decided is None:
            return self._run("check", work)
        from reports.decided import DecidedRecord

        name = source.name if isinstance(source, Source) else name_of(source)
        record = DecidedRecord(decided, name, check.function)
        return self._run("check", partial(record.writing if records else record.holding, work))

    def fuzz(
        self,
        ops: Sequence[str] | None = None,
        examples: int | None = None,
        seconds: float | None = None,
        seed: int = 0,
        jobs: int = 1,
        cluster: str | None = None,
        seeds: PathLike | Sequence[PathLike] = (),
    ) -> Report:
        from verify.campaign.fuzz import Campaign
        from verify.commands.relay import heard_workers
        from verify.commands.seeding import read_seeds

        settings = self.settings(FUZZ_TIMEOUT, minimal=False)
        limit = EXAMPLES if examples is None and seconds is None else examples

        def work() -> dict[str, Any]:
            folder = Folder(self.out) if self.out else None
            own = read_seeds(seeds, self._rewriter, settings.table)
            with as_usage():
                drawn = ops, self._environments(), seed, folder, own
                glances = self.unroll is None and self.timeout is None
                campaign = Campaign(self._rewriter, settings, *drawn, glances)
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

    def reduce(self, source: Input, function: str | None = None) -> Report:
        from verify.commands.reduce import reduce

        work = partial(reduce, source, function, self._rewriter, self.settings(), self.progress)
        return self._run("reduce", work)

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
        known = baseline.entries(self.baseline) if self.baseline else []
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
            if stale := baseline.mark(document, known):
                document["stale"] = stale
            if _changed_nothing(document):
                notices.warn(UNCHANGED if document["tool"] else _SAME)
            document |= said.as_json()
            if folder:
                self._store(document["findings"] if command != "fuzz" else [], folder)
                folder.save(document)
        return Report(document)

    def _store(self, found: list[dict[str, Any]], folder: Folder) -> None:
        """One that `check` can show again from its own input keeps that command."""
        from verify.campaign import findings

        settings = self.settings()
        for finding in found:
            own = finding.get("reproduce", "")
            is_pair = "step" in finding and finding["target"]
            stored = finding | {"tool": ""} if is_pair else dict(finding)
            findings.store(stored, folder, settings)
            finding["reproduce"] = own if own.startswith("lanewise") else stored["reproduce"]
            finding |= {key: stored[key] for key in stored.keys() & {"compiler_command"}}


def _changed_nothing(document: dict[str, Any]) -> bool:
    passed = any(verdict in document["counts"] for verdict in PASSING)
    return passed and document.get("changed") == 0 and not document["findings"]
