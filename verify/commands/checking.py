"""`check` on a file, a pair, a log or a folder, gathered into one document."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from math import ceil
from pathlib import Path
from typing import Any

from verify.campaign.progress import Progress
from verify.commands.inputs import unreadable
from verify.commands.loading import Input, Log, inputs_in, load, note_unfollowed_run_lines, opened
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
        groups = (
            self._of_folder(Path(str(source))) if is_folder else self._groups(source, target, 1)
        )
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

    def _of_folder(self, folder: Path) -> Iterator[Sequence[Work]]:
        """A worker reads its own pairs. A lone file is read here, as it may be a log."""
        inputs = list(inputs_in(folder))
        if not inputs:
            yield from self._groups(Source("", str(folder)), None, 1)
        sizes = [_size(source) if self.jobs > 1 else 1 for source, _ in inputs]
        total = sum(sizes) or 1
        for (source, target), size in zip(inputs, sizes, strict=True):
            weight = max(size / total, 1 / len(inputs))
            if target is None:
                yield from self._groups(source, None, weight)
            else:
                self._paths[source] = [source, target]
                given = source, target, self.rewriter, self.settings
                yield [partial(_read_and_check, *given, x) for x in self._shares(weight, size)]

    def _groups(
        self, source: Input, target: Input | None, weight: float
    ) -> Iterator[Sequence[Work]]:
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
                return
            shares = self._shares(weight, first.text.count("func"))
            if target is None:
                yield [self._of_file(first, share) for share in shares]
            else:
                yield [partial(check_pair, first, second, self.settings, x) for x in shares]

    def _shares(self, weight: float, most: int) -> Sequence[Share]:
        """Of an input that is this part of the whole, so that no worker is left alone with it."""
        wanted = ceil(_SHARES_PER_JOB * self.jobs * weight) if self.jobs > 1 else 1
        return Share.each_of(self.function, max(min(wanted, most), 1))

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


def _read_and_check(
    source: str, target: str, rewriter: Rewriter, settings: Settings, share: Share
) -> Iterable[Ranked]:
    try:
        first, second = load(source, rewriter), load(target, rewriter)
    except ReadError as error:
        return _only(unreadable(error))
    return check_pair(first, second, settings, share)


def _size(path: str) -> int:
    try:
        return os.path.getsize(path)
    except OSError:
        return 0  # Reading it will say why.
