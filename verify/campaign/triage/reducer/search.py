"""Shrinking against a compiler, where each question costs a process: ask many things at once."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple

from verify.campaign.triage.reducer.cuts import cuts
from verify.campaign.triage.reducer.edits import Edit, applied, idle_parts
from verify.campaign.triage.reducer.plainness import Size, simplifications, size
from verify.campaign.triage.reducer.spelling import spelled
from verify.ir.errors import IllTyped, ReadError, Unspellable, Unsupported
from verify.ir.text.syntax import DEFAULT_VERSION
from verify.rewriters.program import Program

Failing = Callable[[Sequence[Program]], Iterable[bool]]
"""Whether each still fails. It is read lazily, and by ending early it ends the search."""

_FEW_OPS = 4


class Effort(NamedTuple):
    """The most calls of the compiler, and programs in each. Only a `thorough` one simplifies.

    One that `joins` asks about a whole batch, to try together the edits that keep the failure.
    """

    calls: int
    batch: int
    thorough: bool = True
    joins: bool = True


class _Candidate(NamedTuple):
    size: Size
    text: str
    program: Program
    edit: Edit


def shrink(
    program: Program,
    failing: Failing,
    effort: Effort,
    version: int = DEFAULT_VERSION,
    environments: Sequence[str] = (),
) -> Program:
    """The smallest program found that still fails. It may move to one of the `environments`."""
    search = _Search(program, version, environments)
    joined: list[_Candidate] = []
    for _ in range(effort.calls):
        fresh = search.smaller(effort)
        batch = list({each.text: each for each in (*joined, *fresh)}.values())[: effort.batch]
        batch.sort(key=lambda candidate: candidate.size)
        failed = search.ask(batch, failing, joins=effort.joins) if batch else None
        if failed is None:
            break
        joined = search.move_to(failed) if failed else []
    return search.best


def _in_turn(kinds: Iterable[Iterator[_Candidate]]) -> Iterator[_Candidate]:
    waiting = list(kinds)
    for kind in waiting:
        if candidate := next(kind, None):
            yield candidate
            waiting.append(kind)


class _Search:
    def __init__(self, program: Program, version: int, environments: Sequence[str]) -> None:
        self._version, self._environments = version, environments
        self._passed: set[str] = set()
        self._start_from(program)

    def _start_from(self, program: Program) -> None:
        self.best, self._size = program, size(program, self._environments)
        self._idle = idle_parts(program.placed)
        self._waiting: list[_Candidate] = []
        self._unbuilt: Iterator[_Candidate] | None = None

    def smaller(self, effort: Effort) -> list[_Candidate]:
        """The next candidates to ask about. A large program is cut before it is simplified."""
        if self._unbuilt is None:
            fewer = _in_turn(map(self._built, cuts(self.best)))
            groups = simplifications(self.best, self._environments) if effort.thorough else ()
            self._unbuilt = chain(fewer, _in_turn(map(self._built, groups)))
        self._waiting = [each for each in self._waiting if each.text not in self._passed]
        self._waiting += islice(self._unbuilt, effort.batch - len(self._waiting))
        return self._waiting

    def _built(self, edits: Iterable[Edit]) -> Iterator[_Candidate]:
        seen = set[str]()
        for edit in edits:
            try:
                text = spelled(applied(edit, self.best, self._idle), self._version)
                if text in seen or text in self._passed:
                    continue
                seen.add(text)
                program = Program.read(text, self.best.table)
            except (IllTyped, ReadError, Unspellable, Unsupported):
                continue
            if not program.error and (less := size(program, self._environments)) < self._size:
                yield _Candidate(less, text, program, edit)

    def ask(
        self, batch: list[_Candidate], failing: Failing, *, joins: bool
    ) -> list[_Candidate] | None:
        """Those that fail, the smallest first. None if no answer came."""
        failed, answered = [], False
        for each, fails in zip(batch, failing([each.program for each in batch]), strict=False):
            answered = True
            if not fails:
                self._passed.add(each.text)
                continue
            failed.append(each)
            first = failed[0]
            if not joins or first.edit.only or first.size[0] < min(self._size[0], _FEW_OPS):
                break  # What else fails would not be joined with it.
        return failed if answered else None

    def move_to(self, failed: list[_Candidate]) -> list[_Candidate]:
        """Gives the next to try: edits that each kept the failure will mostly keep it together."""
        own = [each.edit for each in failed if each.edit is not _JOINED and not each.edit.only]
        joined, edit = list[_Candidate](), Edit()
        for other in own:
            bound = joined[-1].size if joined else self._size
            for candidate in self._built([edit | other]):
                if candidate.size < bound:
                    joined.append(candidate)
                    edit = candidate.edit
        self._start_from(failed[0].program)
        better = [each._replace(edit=_JOINED) for each in joined if each.size < self._size]
        return better[::-1][:: len(better) // _FEW_OPS + 1]


_JOINED = Edit()
"""Stands for the edit of a candidate that came from an earlier program."""
