"""`check` on a file, a pair, a log or a folder, gathered into one document."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from verify.campaign.progress import Progress
from verify.commands.inputs import unreadable
from verify.commands.loading import Input, Log, load, mlir_files, note_unfollowed_run_lines, opened
from verify.commands.pairs import check_pair
from verify.commands.shares import Ranked, Share, Work, in_order
from verify.decide.guard import guarded
from verify.decide.result import Result
from verify.decide.settings import Settings
from verify.faults import UsageError
from verify.ir.errors import ReadError, Source
from verify.notices import warn
from verify.records import dataclass
from verify.rewriters.protocol import Rewriter

_SHARES_PER_JOB = 4


@dataclass
class Check:
    """`function` and `step` narrow it. With `each_pass`, a tool is judged pass by pass."""

    rewriter: Rewriter
    settings: Settings
    function: str | None = None
    jobs: int = 1
    each_pass: bool = False
    step: int | None = None

    def __post_init__(self) -> None:
        self.function = self.function and self.function.removeprefix("@")
        self._lowers = False
        self._has_steps = self.each_pass
        self._paths: dict[str, list[str]] = {}
        if self.jobs < 1:
            raise UsageError(f"jobs must be a positive number, not {self.jobs}")
        if self.each_pass and not self.rewriter.has_passes:
            raise UsageError("--each-pass needs --tool; only a tool has passes to tell apart")

    def run(self, source: Input, target: Input | None, progress: Progress) -> dict[str, Any]:
        if target is not None and (self.each_pass or self.step):
            raise UsageError("a pair is one step already, so --each-pass and --step do not apply")
        is_folder = target is None and not isinstance(source, Source) and Path(source).is_dir()
        inputs = list(_folder(Path(str(source)))) if is_folder else [(source, target)]
        shares = -(-_SHARES_PER_JOB * self.jobs // len(inputs)) if self.jobs > 1 else 1
        groups = (group for each in inputs for group in self._groups(*each, shares))
        _ = self.settings.table  # Built once, before there are workers.
        entries, findings = [], []
        for result in in_order(groups, self.jobs):
            entries.append(entry := result.as_json())
            if result.is_finding:
                if command := self._reproducing(result):
                    entry["reproduce"] = command
                findings.append(
                    {"source": "", "target": "", "passes": "", "blame": "", "count": 1} | entry
                )
            progress(len(entries), None, len(findings))
        if not entries:
            self._explain_silence(source.name if isinstance(source, Source) else str(source))
        return self._document(entries, findings)

    def _reproducing(self, result: Result) -> str:
        from verify.commands.reproducing import reproduce  # Late, for a quick start.

        paths, each_pass = self._paths.get(result.file, []), self.each_pass and bool(result.tool)
        return reproduce(result, paths, self.rewriter, self.settings, each_pass=each_pass)

    def _document(self, entries: list[Any], findings: list[Any]) -> dict[str, Any]:
        unsupported = Counter(name for entry in entries for name in entry.get("unsupported", ()))
        steps = [entry for entry in entries if "step" in entry]
        document = {
            "tool": self.rewriter.name if self._lowers else "",
            "counts": dict(Counter(entry["verdict"] for entry in entries)),
            "changed": sum(x["changed"] and x["verdict"].is_decided for x in entries),
            "results": entries,
            "findings": findings,
            "unsupported": dict(unsupported.most_common()),
        }
        unchecked = sum(not entry["verdict"].is_decided for entry in steps)
        return document | ({"unchecked": unchecked} if self._has_steps else {})

    def _explain_silence(self, name: str) -> None:
        if not self._has_steps:
            raise UsageError(f"{name} has no function @{self.function}")
        function = f"a function @{self.function}" if self.function else "any function"
        step = f"step {self.step} did not change" if self.step else "no pass changed"
        warn(f"{step} {function} of {name}, so nothing was checked")

    def _groups(self, source: Input, target: Input | None, shares: int) -> Iterator[Sequence[Work]]:
        """Those of a log come as it is read."""
        with ExitStack() as stack:
            try:
                if target is None:
                    first = stack.enter_context(opened(source, self.rewriter))
                else:
                    first, second = (load(each, self.rewriter) for each in (source, target))
            except ReadError as error:
                yield [partial(_only, unreadable(error))]
                return
            paths = [str(each) for each in (source, target) if each is not None]
            if not isinstance(source, Source) and not isinstance(target, Source):
                self._paths[first.name] = [] if "-" in paths else paths
            if isinstance(first, Log):
                yield from self._of_log(first)
            elif target is None:
                yield [self._of_file(first, share) for share in self._shares(first, shares)]
            else:
                work = partial(check_pair, first, second, self.settings)
                yield [partial(work, share) for share in self._shares(first, shares)]

    def _shares(self, source: Source, most: int) -> list[Share]:
        parts = max(min(most, source.text.count("func")), 1) if most > 1 else 1
        return [Share(self.function, part, parts) for part in range(parts)]

    def _of_file(self, source: Source, share: Share) -> Work:
        # Imported here, so that checking a pair does not wait for the rewriters to load.
        from verify.commands.files import across_all_passes, check_file

        self._lowers = True
        note_unfollowed_run_lines(source, self.rewriter)
        work = partial(check_file, source, self.rewriter, self.settings, share)
        if self.each_pass:
            from verify.commands.each_pass import pass_by_pass

            return partial(work, partial(pass_by_pass, step=self.step))
        if self.step:
            raise UsageError(f"--step needs a log or --each-pass, and {source.name} is no log")
        return partial(work, across_all_passes)

    def _of_log(self, log: Log) -> Iterator[Sequence[Work]]:
        from verify.commands.logs import works_of

        self._has_steps = True
        reruns = self.step is not None and self.rewriter.awaits_passes
        self._lowers |= reruns
        tool = self.rewriter if reruns else None
        works = works_of(log, self.settings, self.function, self.step, tool)
        while work := guarded(lambda: next(works, None)):
            yield [
                partial(_only, replace(work, file=log.name)) if isinstance(work, Result) else work
            ]


def _only(result: Result) -> list[Ranked]:
    return [((), result)]


def _folder(folder: Path) -> Iterator[tuple[Input, Input | None]]:
    """`X.src.mlir` and `X.tgt.mlir` are a pair, and the lack of either is an error."""
    files = mlir_files(folder)
    if not files:
        yield Source("", str(folder)), None
    present = set(files)
    for path in files:
        stem, _, side = path.stem.rpartition(".")
        source, target = (
            path.with_stem(f"{stem}.{name}" if stem else name) for name in ("src", "tgt")
        )
        if side not in ("src", "tgt") or (not stem and target not in present):
            yield path, None
        elif side == "src" or source not in present:
            yield source, target
