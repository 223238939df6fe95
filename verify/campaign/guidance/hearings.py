"""Proving by more runs, which are cut short, that a try fired."""

import shlex
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from verify.tools.mlir_opt.actions import Actions, Try, logged, only_the_first
from verify.tools.mlir_opt.compiler import Compiler
from verify.tools.mlir_opt.compiling import try_all
from verify.tools.mlir_opt.pipelines import CANONICALIZE

_LEAST_HOPE = 0.05  # The chance of a proof that is worth a start of the tool.
_SUSPECTS_PER_PATTERN = 3
_LOGS_PER_PATTERN, _MOST_REWRITES, _PATIENCE = 32, 4, 10
_END = """
func.func @end_of_the_text(%a: i1, %b: i1) {
  cf.assert %a, "a"
  cf.assert %b, "b"
  return
}
"""
"""Its ops are tried last, and in vain. So a run that never comes to them has met its limit."""


class Suspect(NamedTuple):
    """A try that may have fired. `number` counts the tries before it."""

    pattern: str
    passes: str
    text: str
    number: int
    chance: float
    log: Actions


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
    first = _by_limit(compiler, [x for x in suspects if x.passes == CANONICALIZE], misses)
    rest = _by_count(compiler, [x for x in suspects if x.passes != CANONICALIZE], misses, tests)
    return Hearing(first.fired + rest.fired, first.missed | rest.missed)


def _hope(suspect: Suspect, misses: float) -> float:
    return suspect.chance / (1 + 2 * misses) ** 2


def _likeliest(suspects: Sequence[Suspect], misses: Mapping[str, float]) -> list[Suspect]:
    """Those in a few texts for each pattern, and fewer if its proofs have often failed."""
    texts = defaultdict[str, set[str]](set)
    for each in sorted(suspects, key=lambda each: -each.chance):
        most = _LOGS_PER_PATTERN / (1 + misses.get(each.pattern, 0) / _PATIENCE)
        if len(texts[each.pattern]) < most:
            texts[each.pattern].add(each.text)
    chosen = set[str]().union(*texts.values())
    return [each for each in suspects if each.text in chosen]


def _by_limit(
    compiler: Compiler, suspects: Sequence[Suspect], misses: Mapping[str, float]
) -> Hearing:
    """The canonicalizer can be told to stop at its first rewrite, its second, and so on."""
    some = _likeliest(suspects, misses)
    fired, missed = dict[str, Suspect](), defaultdict[str, float](float)
    for each in some:
        missed[each.pattern] += each.chance / _SUSPECTS_PER_PATTERN
    for limit in range(1, _MOST_REWRITES + 1):
        if sum(each.chance for each in some) < _LEAST_HOPE:
            break
        stops = _stops(compiler, {each.text: each.log for each in some}, limit)
        fired |= {each.pattern: each for each in some if each.number == stops.get(each.text)}
        later = (each for each in some if each.number > stops.get(each.text, each.number))
        some = [each for each in later if each.pattern not in fired]
    return Hearing(list(fired.values()), {x: missed[x] for x in missed if x not in fired})


def _stops(compiler: Compiler, logs: Mapping[str, Actions], limit: int) -> dict[str, int]:
    """For each text with so many rewrites, the number of the try that made the last of them."""
    passes = shlex.quote(f"{CANONICALIZE}=max-iterations=1 max-num-rewrites={limit}")
    end, *short = logged(compiler, [text + _END for text in ("", *logs)], passes)
    stops, ending = {}, [(each.pattern, each.op) for each in end.tries]
    for (text, whole), log in zip(logs.items(), short, strict=True):
        tries = [(each.pattern, each.op) for each in log.tries]
        is_same = tries == [(each.pattern, each.op) for each in whole.tries[: len(tries)]]
        is_at_end = tries[-len(ending) :] == ending
        if ending and tries and log.output and is_same and not is_at_end:
            stops[text] = len(tries) - 1
    return stops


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
        return [None if x.obstacle or x.death else (x.text, x.lines[-1:]) for x in replies]

    pairs = zip(some, after(number), after(number + 1), strict=True)
    return [each for each, a, b in pairs if a and b and a != b]
