"""Which of the patterns in a log of tries fired. The log does not say, so each needs a proof.

- In `--canonicalize`, the tries on an op stop at it, though the op has one more pattern.
- In a conversion to SPIR-V, it is the last try on any op of that name, and no such op is left.

For other tries, see `hearings`.
"""

import re
from typing import NamedTuple

from verify.tools.mlir_opt.actions import Actions, Try

_DIALECT = re.compile(r"\b([a-z]\w*)\.[a-zA-Z]")
_TIDIES = re.compile("Canonicalize|CSE|DCE|DeadValues|SCCP")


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
    visit = set[str]()
    for number, each in enumerate(tries):
        visit.add(each.pattern)
        follower = followers.get(f"{each.op} {each.pattern}") if each.is_last else None
        if follower and _in_order(log, each) and dialects.issuperset(follower.dialects.split()):
            after = tries[number + 1 : number + 2]
            # A pattern may stand twice in an op's list, or touch the op and then fail.
            goes_on = any((x.op, x.pattern) == (each.op, follower.pattern) for x in after)
            # The order is not the same in every program, so it may have had its try.
            is_doubtful = each.is_repeat or goes_on or follower.pattern in visit
            fired.update(() if is_doubtful else (each.pattern,))
        if each.is_last:
            visit.clear()
    return fired


def fired_in_conversion(text: str, log: Actions) -> set[str]:
    """A pass that tidies up afterwards could remove an op on which all patterns failed."""
    tidied = [each.step for each in log.tries if each.is_greedy]
    tidied += [step for step, name in enumerate(log.passes) if _TIDIES.search(name)]
    after = max(tidied, default=-1)
    last = {each.op: each for each in log.tries}.values() if log.output else ()
    return {x.pattern for x in last if x.step > after and x.op in text and x.op not in log.output}
