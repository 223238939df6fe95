"""How near a program comes to what a pattern looks for: its root, beside the ops in its name."""

import re
from collections.abc import Sequence

from strategies.draft import is_constant

_LINE = re.compile(r"^( *)(?:(%[%\w, ]+) = )?([a-z]+\.[\w.]+)(.*)", re.MULTILINE)
_VALUE = re.compile(r"%\w+")


def nearness(text: str, root: str, named: Sequence[str]) -> float:
    """For a generated text. A named op counts most if it shares a value with the root or is in it.

    A constant counts from one op further away too. An op on constants alone is folded at once.
    """
    lines = _LINE.findall(text)
    ops = [op for _, _, op, _ in lines]
    makers = {x: n for n, (_, results, *_) in enumerate(lines) for x in _VALUE.findall(results)}
    feeders = [[makers.get(x) for x in _VALUE.findall(rest)] for *_, rest in lines]
    constants = {n for n, op in enumerate(ops) if is_constant(op)}
    folded = {n for n, each in enumerate(feeders) if each and constants.issuperset(each)}
    folded -= {n for n, (*_, rest) in enumerate(lines) if rest.endswith("{")}

    def within(at: int) -> list[int]:
        later = range(at + 1, len(lines))
        end = next((n for n in later if len(lines[n][0]) <= len(lines[at][0])), len(lines))
        return list(range(at + 1, end))

    def score(at: int) -> float:
        near = {n for n in feeders[at] if n is not None}.union(within(at))
        near |= {n for n, each in enumerate(feeders) if at in each}
        near |= {n for each in near for n in feeders[each] if n is not None and n in constants}
        names = {ops[n] for n in near - folded - {at}}
        elsewhere = {op for n, op in enumerate(ops) if n != at and n not in constants}
        return sum(1 if op in names else (op in elsewhere) / 2 for op in named) - (at in folded)

    return max((score(at) for at, op in enumerate(ops) if op == root), default=-1)
