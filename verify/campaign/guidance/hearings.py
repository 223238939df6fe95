"""Proving by more runs that a try fired. Leaving out one that failed changes nothing."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from verify.tools.mlir_opt.actions import Actions, Try, only_the_first, without
from verify.tools.mlir_opt.compiler import Compiler
from verify.tools.mlir_opt.compiling import try_all
from verify.tools.mlir_opt.pipelines import CANONICALIZE
from verify.tools.mlir_opt.replies import LATE

_LEAST_HOPE = 0.05  # The chance of a proof that is worth a start of the tool.
_SUSPECTS_PER_PATTERN = 3
_RUNS_WITHOUT = 2


class Suspect(NamedTuple):
    """A try that may have fired. `number` counts the tries before it."""

    pattern: str
    passes: str
    text: str
    number: int
    chance: float
    log: Actions

    @property
    def full_name(self) -> str:
        """Under which the pattern can be turned off, or ""."""
        return self.log.tries[self.number].full_name if self.passes == CANONICALIZE else ""


def suspects_in(
    text: str, passes: str, log: Actions, fits: Callable[[Try], float]
) -> Iterator[Suspect]:
    """For a program that was changed. The likeliest are the last tries on ops that are gone."""
    left = {op: log.output.count(f"{op} ") for op in {each.op for each in log.tries}}
    fewer = {op for op in left if left[op] < text.count(f"{op} ")}
    ends: list[tuple[int, Try, float]] = []
    for number, each in reversed(list(enumerate(log.tries))):
        if each.is_last and each.is_greedy and left[each.op]:
            left[each.op] -= 1  # The driver ends with a visit to each op in which nothing fires.
        elif each.is_last:
            # An op's producers are visited before it, and die when it is rewritten.
            ends.append((number, each, (1 if each.op in fewer else 0.2) / (1 + len(ends))))
    total = sum(weight for *_, weight in ends)
    for number, each, weight in ends:
        yield Suspect(each.pattern, passes, text, number, weight / total * fits(each), log)


class Hearing(NamedTuple):
    """The suspects that did fire, and for other patterns the sum of the chances that failed."""

    fired: list[Suspect]
    missed: dict[str, float]


def hear(
    compiler: Compiler, suspects: Sequence[Suspect], misses: Mapping[str, float], tests: int
) -> Hearing:
    named = sorted((x for x in suspects if x.full_name), key=lambda each: -each.chance)
    fired, missed = list[Suspect](), defaultdict[str, float](float)
    for _ in range(_RUNS_WITHOUT):
        some = _apart(named)
        if sum(_hope(each, misses.get(each.pattern, 0)) for each in some) < _LEAST_HOPE:
            break
        fired += {each.pattern: each for each in _proved_without(compiler, some)}.values()
        for each in some:
            missed[each.pattern] += each.chance / _SUSPECTS_PER_PATTERN
        done = {each.pattern for each in fired}
        named = [each for each in named if each.pattern not in done and each not in some]
    rest = _by_count(compiler, [x for x in suspects if not x.full_name], misses, tests)
    done = {each.pattern for each in fired}
    return Hearing(
        fired + rest.fired, {x: missed[x] for x in missed if x not in done} | rest.missed
    )


def _hope(suspect: Suspect, misses: float) -> float:
    return suspect.chance / (1 + 2 * misses) ** 2


def _apart(suspects: Sequence[Suspect]) -> list[Suspect]:
    """Some for one run: no program of theirs may have fired the pattern of another."""
    chosen, counts, barred = list[Suspect](), Counter[str](), set[str]()
    for each in suspects:
        others = {x.full_name for x in each.log.tries if x.is_last} - {each.full_name}
        is_wanted = counts[each.full_name] < 2 * _SUSPECTS_PER_PATTERN
        if is_wanted and each.full_name not in barred and others.isdisjoint(counts):
            chosen.append(each)
            counts[each.full_name] += 1
            barred |= others
    return chosen


def _proved_without(compiler: Compiler, some: list[Suspect]) -> list[Suspect]:
    """Those whose output is another once their patterns are turned off."""
    passes = without(dict.fromkeys(each.full_name for each in some))
    pairs = zip(some, try_all(compiler, [each.text for each in some], passes), strict=True)
    outputs = ((each, each.log.output.split(), reply.text.split()) for each, reply in pairs)
    return [each for each, a, b in outputs if a and b and a != b]


def _by_count(
    compiler: Compiler, suspects: Sequence[Suspect], misses: Mapping[str, float], tests: int
) -> Hearing:
    """A test takes two starts of the tool, and serves all suspects with its passes and number."""
    groups: dict[tuple[str, int], dict[str, list[Suspect]]] = defaultdict(lambda: defaultdict(list))
    for each in sorted(suspects, key=lambda each: -each.chance):
        groups[each.passes, each.number][each.pattern].append(each)
    fired: dict[str, Suspect] = {}
    tested = defaultdict[str, float](float)

    def hope(key: tuple[str, int]) -> float:
        pending = (best for name, (best, *_) in groups[key].items() if name not in fired)
        failures = ((x, misses.get(x.pattern, 0) + tested.get(x.pattern, 0)) for x in pending)
        return sum(_hope(each, count) for each, count in failures)

    for _ in range(tests):
        key = max(groups, key=hope, default=None)
        if key is None or hope(key) < _LEAST_HOPE:
            break
        group = groups.pop(key)
        some = [
            x for name in group if name not in fired for x in group[name][:_SUSPECTS_PER_PATTERN]
        ]
        for each in some:
            tested[each.pattern] += each.chance / _SUSPECTS_PER_PATTERN
        fired |= {each.pattern: each for each in _proved(compiler, some, *key)}
    return Hearing(list(fired.values()), {x: tested[x] for x in tested if x not in fired})


def _proved(compiler: Compiler, some: list[Suspect], passes: str, number: int) -> list[Suspect]:
    """A try that fails does what one that is skipped does. A conversion cut short gives errors."""

    def after(count: int) -> list[object]:
        replies = try_all(compiler, [x.text for x in some], f"{passes} {only_the_first(count)}")
        return [None if x.obstacle == LATE.obstacle else (x.text, x.lines[-1:]) for x in replies]

    pairs = zip(some, after(number), after(number + 1), strict=True)
    return [each for each, a, b in pairs if a and b and a != b]
