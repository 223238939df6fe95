"""Which of the patterns in a log of tries fired. The log does not say, so each needs a proof.

- In `--canonicalize`, the tries on an op stop at it, though another pattern is known to follow.
- In a conversion to SPIR-V, it is the last try on any op of that name, and no such op is left.
- Anywhere, the output differs between two runs that stop just before the try and just after it.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from verify.tools.mlir_opt.actions import Actions, Try, only_the_first
from verify.tools.mlir_opt.compiler import Compiler
from verify.tools.mlir_opt.compiling import try_all
from verify.tools.mlir_opt.replies import LATE

_DIALECT = re.compile(r"\b([a-z]\w*)\.[a-zA-Z]")
_TIDIES = re.compile("Canonicalize|CSE|DCE|DeadValues|SCCP")
_LEAST_HOPE = 0.05  # The chance of a proof that is worth a start of the tool.
_SUSPECTS_PER_PATTERN = 3


class Follower(NamedTuple):
    """What is tried next when a pattern fails. Some dialect of the program may have added it."""

    pattern: str
    dialects: str


Followers = dict[str, Follower]
"""By the op and the pattern, with a space between."""


def _dialects(text: str) -> set[str]:
    return set(_DIALECT.findall(text))


def _in_order(log: Actions, each: Try) -> bool:
    """Other passes may run several sets of patterns. Unnamed patterns cannot be told apart."""
    is_canonicalizer = each.step >= 0 and log.passes[each.step].startswith("Canonicalizer")
    return is_canonicalizer and not each.pattern.startswith("unnamed")


def followers_in(text: str, log: Actions, known: Followers) -> Followers:
    """Those that are new, or that need fewer dialects than was known."""
    found: Followers = {}
    dialects = " ".join(sorted(_dialects(text)))
    for each, following in zip(log.tries, log.tries[1:], strict=False):
        if not each.is_last and _in_order(log, each):
            key = f"{each.op} {each.pattern}"
            if key not in known or dialects.count(" ") < known[key].dialects.count(" "):
                found[key] = Follower(following.pattern, dialects)
    return found


def fired_by_order(text: str, log: Actions, followers: Followers) -> set[str]:
    fired, dialects, tries = set[str](), _dialects(text), log.tries
    for number, each in enumerate(tries):
        follower = followers.get(f"{each.op} {each.pattern}") if each.is_last else None
        if follower and _in_order(log, each) and dialects.issuperset(follower.dialects.split()):
            after = tries[number + 1 : number + 2]
            # A pattern may stand twice in an op's list, or touch the op and then fail.
            goes_on = any((x.op, x.pattern) == (each.op, follower.pattern) for x in after)
            fired.update(() if each.is_repeat or goes_on else (each.pattern,))
    return fired


def fired_in_conversion(text: str, log: Actions) -> set[str]:
    """A pass that tidies up afterwards could remove an op on which all patterns failed."""
    tidied = [each.step for each in log.tries if each.is_greedy]
    tidied += [step for step, name in enumerate(log.passes) if _TIDIES.search(name)]
    after = max(tidied, default=-1)
    last = {each.op: each for each in log.tries}.values() if log.output else ()
    return {x.pattern for x in last if x.step > after and x.op in text and x.op not in log.output}


class Suspect(NamedTuple):
    """A try that may have fired. `number` counts the tries before it."""

    pattern: str
    passes: str
    text: str
    number: int
    chance: float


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
        yield Suspect(each.pattern, passes, text, number, weight / total * fits(each))


class Hearing(NamedTuple):
    """The suspects that did fire, and for other patterns the sum of the chances that failed."""

    fired: list[Suspect]
    missed: dict[str, float]


def hear(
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
        return sum(each.chance / (1 + 2 * count) ** 2 for each, count in failures)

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
