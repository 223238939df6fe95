"""What a round learns: the shapes and the patterns that its programs reached."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

from strategies.generation import OPS
from verify.campaign.guidance import firing, hearings
from verify.campaign.guidance.firing import Followers
from verify.campaign.guidance.hearings import Suspect
from verify.campaign.guidance.naming import ops_named_by
from verify.campaign.guidance.shapes import SKETCH_BYTES, Rewrite, kind_of, mark, unmarked
from verify.decide.result import Result
from verify.refinement.verdict import Verdict
from verify.rewriters.program import Program
from verify.rewriters.protocol import Rewriter
from verify.tools.mlir_opt import actions, pipelines, scripts
from verify.tools.mlir_opt.compiler import Compiler

_PROGRAMS_PER_LOG, _PROGRAMS_PER_TEST = 200, 160  # Each costs starts of the tool.
_LEAST_LOGS, _LEAST_TESTS = 2, 2
_FULL_ROUND = 640  # A larger round has few ops, and so no more to teach.
_LOGGED_SHARE = 0.5
_USELESS = (Verdict.VACUOUS, Verdict.UNSUPPORTED, Verdict.ERROR, Verdict.DECLINED)


@dataclass(frozen=True)
class Knowledge:
    """A copy of what the campaign knew when it planned a round."""

    sketch: bytes = bytes(SKETCH_BYTES)
    fired: frozenset[str] = frozenset()
    misses: Mapping[str, float] = field(default_factory=dict)
    roots: Mapping[str, frozenset[str]] = field(default_factory=dict)
    """By the kind of passes, the ops with a pattern that has not fired."""
    followers: Followers = field(default_factory=dict)


@dataclass
class Lesson:
    """Of one program under some passes. It has the text only if that is worth keeping."""

    passes: str
    text: str = ""
    shapes: set[int] = field(default_factory=set)
    logged: set[int] = field(default_factory=set)
    tried: list[tuple[str, str]] = field(default_factory=list)  # A pattern, and an op.
    fired: set[str] = field(default_factory=set)
    missed: dict[str, float] = field(default_factory=dict)
    followers: Followers = field(default_factory=dict)


class Outing(NamedTuple):
    """One program under some passes. `is_aimed` says that it was drawn for a pattern of theirs."""

    number: int
    text: str
    program: Program
    result: Result
    is_aimed: bool


class Study:
    """Every rewrite has a shape. The log costs more, so it is read only where it may tell news."""

    def __init__(self, rewriter: Rewriter, known: Knowledge, size: int) -> None:
        self._rewriter, self._known, self._size = rewriter, known, min(size, _FULL_ROUND)
        self._sketch = bytearray(known.sketch)
        self._lessons: dict[tuple[int, str], Lesson] = {}
        self._followers, self._fired = dict(known.followers), set(known.fired)

    def lessons(self, runs: Sequence[Outing], *, logs: bool) -> dict[int, list[Lesson]]:
        """By the number of the program."""
        compiler = self._rewriter.compiler if logs else None
        compiler = compiler if compiler and actions.has_log(compiler) else None
        worth_a_log: dict[str, list[tuple[Outing, set[int]]]] = defaultdict(list)
        for run in sorted(runs, key=lambda run: len(run.text)):
            if run.result.target_ops and run.result.verdict != Verdict.CRASH:
                rewrite = Rewrite(run.program.placed.function, run.result)
                shapes = self._new(rewrite.shapes() if _is_useful(run.result) else set())
                if shapes:
                    self._keep(run).shapes = shapes
                if compiler and (reasons := self._reasons_to_log(run, rewrite, shapes)) is not None:
                    worth_a_log[run.result.passes].append((run, reasons))
        if compiler:
            self._read_logs(compiler, worth_a_log)
        lessons = defaultdict(list)
        for (number, _), lesson in self._lessons.items():
            lessons[number].append(lesson)
        return lessons

    def _new(self, bits: set[int]) -> set[int]:
        new = unmarked(self._sketch, bits)
        mark(self._sketch, new)
        return new

    def _lesson(self, run: Outing) -> Lesson:
        return self._lessons.setdefault((run.number, run.result.passes), Lesson(run.result.passes))

    def _keep(self, run: Outing) -> Lesson:
        lesson = self._lesson(run)
        lesson.text = run.text if _is_useful(run.result) else ""
        return lesson

    def _reasons_to_log(self, run: Outing, rewrite: Rewrite, shapes: set[int]) -> set[int] | None:
        kind = kind_of(run.result.passes)
        if kind in scripts.BY_PASSES:  # The text lacks the script.
            return None
        roots = self._known.roots.get(kind, frozenset())
        ops = {op.name for op in run.program.placed.function.walk()}
        meetings = rewrite.meetings()
        is_unknown = bool(unmarked(self._known.sketch, meetings))
        reasons = self._new(meetings | rewrite.contexts(ops if is_unknown else roots))
        is_promising = (shapes or run.is_aimed) and run.result.changed and ops & roots
        return reasons if reasons or is_promising else None

    def _spelled(self, run: Outing) -> Outing:
        """As the tool was given it: a generated text may have names that its version lacks."""
        return run._replace(text=run.program.shown(self._rewriter.version))

    def _read_logs(
        self, compiler: Compiler, wanted: dict[str, list[tuple[Outing, set[int]]]]
    ) -> None:
        ranked = sorted(wanted, key=lambda passes: -len(wanted[passes]))
        chosen = ranked[: _LEAST_LOGS + self._size // _PROGRAMS_PER_LOG]
        total = sum(len(wanted[passes]) for passes in chosen)
        share = min(_LOGGED_SHARE * self._size / max(total, 1), 1)
        suspects, runs = list[Suspect](), dict[tuple[str, str], Outing]()
        for passes in chosen:
            some = sorted(wanted[passes], key=lambda each: not each[0].is_aimed)
            some = [(self._spelled(run), why) for run, why in some[: int(share * len(some)) + 1]]
            suspects += self._read(compiler, passes, some)
            runs |= {(passes, run.text): run for run, _ in some}
        suspects = [each for each in suspects if each.pattern not in self._fired]
        tests = _LEAST_TESTS + self._size // _PROGRAMS_PER_TEST
        tests *= "mlir-debug-counter" in compiler.option_names
        fired, missed = hearings.hear(compiler, suspects, self._known.misses, tests)
        for each in fired:
            self._keep(runs[each.passes, each.text]).fired.add(each.pattern)
        for each in suspects:
            if each.pattern in missed:
                self._lesson(runs[each.passes, each.text]).missed[each.pattern] = missed.pop(
                    each.pattern
                )

    def _read(
        self, compiler: Compiler, passes: str, some: list[tuple[Outing, set[int]]]
    ) -> Iterator[Suspect]:
        logs = actions.logged(compiler, [run.text for run, _ in some], passes)
        is_whole = "-patterns" not in passes  # Else some are left out of the lists.
        for (run, reasons), log in zip(some, logs, strict=True):
            lesson = self._lesson(run)
            lesson.logged = reasons if log.passes else set()
            lesson.tried = list(dict.fromkeys((each.pattern, each.op) for each in log.tries))
            if is_whole:
                lesson.followers = firing.followers_in(run.text, log, self._followers)
                self._followers |= lesson.followers
        for (run, _), log in zip(some, logs, strict=True):
            fired = firing.fired_by_order(run.text, log, self._followers if is_whole else {})
            if pipelines.converted_dialects(passes):
                fired |= firing.fired_in_conversion(run.text, log)
            if fired := fired - self._fired:
                self._keep(run).fired = fired
                self._fired |= fired
            if run.result.changed:
                yield from hearings.suspects_in(run.text, passes, log, partial(_fit, run.text))


def _fit(text: str, tried: actions.Try) -> float:
    """A pattern seldom fires on a program that lacks the ops in its name."""
    named = ops_named_by(tried.pattern, tried.op, OPS)
    return 1 if not named or any(op in text for op in named) else 0.1


def _is_useful(result: Result) -> bool:
    """A variant of a program that fails would mostly fail in the same way."""
    return not (result.is_finding or result.verdict in _USELESS)
