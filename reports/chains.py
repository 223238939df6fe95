"""The results of a log, as the chain of passes that each function went through."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from difflib import unified_diff
from itertools import groupby
from typing import NamedTuple

from reports import document as doc
from reports import listing
from reports.document import Record, joined, one_line

_LONGEST_UNFOLDED = 3
_NAMED_PASSES = 3
_SHORT_DIFF = 30
_NAMED_BY_VALUE = re.compile(r".\s*%c(?:st)?(-?\d+)(?:_\w+)? = \w+\.[cC]onstant \1 : \w+$")


class Stretch(NamedTuple):
    """One step, or many in a row that went unchecked or passed in the same way."""

    verdict: str
    steps: list[Record]

    @property
    def passes(self) -> str:
        return one_line(joined(dict.fromkeys(step["pass"] for step in self.steps)))

    @property
    def numbers(self) -> str:
        return joined(dict.fromkeys(self.steps[end].get("step") for end in (0, -1)), "-")

    @property
    def remark(self) -> str:
        missing = dict.fromkeys(name for step in self.steps for name in step.get("unsupported", ()))
        if missing and len(self.steps) > 1:
            return one_line(f"no model for {joined(missing)}")
        return one_line(joined(dict.fromkeys(map(doc.remark, self.steps)), "; "))


class PassChain(NamedTuple):
    name: str
    steps: list[Record]

    @property
    def counts(self) -> Counter[str]:
        return Counter(step["verdict"] for step in self.steps)

    @property
    def gaps(self) -> int:
        return sum(map(is_gap, self.steps))

    @property
    def is_unchecked(self) -> bool:
        """Whether nothing at all is known of it, as of a function that runs on the host."""
        return all(step["verdict"] in ("unsupported", "vacuous") for step in self.steps)

    @property
    def first_wrong(self) -> Record | None:
        """A finding outside the baseline comes before one in it."""
        wrong = list(filter(doc.is_finding, self.steps))
        return next(filter(doc.is_open, wrong), wrong[0] if wrong else None)

    @property
    def verdict(self) -> str:
        """That of its worst step, so a chain with a gap is never `proved`."""
        counts = self.counts
        gaps = {x["verdict"]: 1 for x in self.steps if x["verdict"] not in doc.PASSING}
        return doc.worst(gaps or counts)

    @property
    def statement(self) -> str:
        total, wrong = doc.plural(len(self.steps), "step"), self.first_wrong
        gaps = self.gaps and f"{self.gaps:,} of {total} not checked"
        if wrong:
            return joined([f"first wrong at {one_line(wrong['pass'])}", gaps], "; ")
        return gaps or f"{total}: {doc.tally(self.counts)}"

    def stretches(self, *, folded: bool = True) -> Iterator[Stretch]:
        def kind(step: Record) -> tuple[str, str]:
            return step["verdict"], "" if is_gap(step) else doc.remark(step)

        for (verdict, _), group in groupby(self.steps, kind):
            steps = list(group)
            if folded and len(steps) > _LONGEST_UNFOLDED and not doc.is_finding(steps[0]):
                yield Stretch(verdict, steps)
            else:
                yield from (Stretch(verdict, [step]) for step in steps)


def is_gap(step: Record) -> bool:
    return step["verdict"] not in doc.PASSING and not doc.is_finding(step)


def chains(document: Record) -> list[PassChain]:
    """In the order of the log, but those of which nothing is known come first."""
    steps = [each for each in doc.runs(document.get("results", ())) if "pass" in each]
    several = len({each.get("file") for each in steps}) > 1
    grouped = defaultdict(list)
    for step in steps:
        scope, run = step.get("scope"), step["run"]
        words = [
            several and step.get("file"),
            doc.symbol(step) or "the log",
            scope and f"in {scope}",
        ]
        grouped[one_line(joined([*words, run and f"({run})"], " "))].append(step)
    found = [PassChain(name, steps) for name, steps in grouped.items()]
    return sorted(found, key=lambda chain: not chain.is_unchecked)


def first_wrong(document: Record) -> list[Record]:
    """The findings to open: of a log, only the first in each chain."""
    firsts = {
        (x.get("id"), x.get("step")) for chain in chains(document) if (x := chain.first_wrong)
    }
    found = doc.findings(document)
    return [x for x in found if "pass" not in x or (x.get("id"), x.get("step")) in firsts]


def culprits(document: Record) -> str:
    """Such as "first wrong at cse". Empty if no step of a log is an open finding."""
    opened = (x for x in first_wrong(document) if doc.is_open(x) and "now" not in x)
    passes = list(dict.fromkeys(one_line(x["pass"]) for x in opened if "pass" in x))
    rest = len(passes[_NAMED_PASSES:])
    named = joined([*passes[:_NAMED_PASSES], rest and f"{rest:,} more"])
    return named and f"first wrong at {named}"


def diff(finding: Record) -> list[str]:
    """What the pass did to the function. Empty unless the finding is a step with both sides."""
    if not ("pass" in finding and finding.get("source") and finding.get("target")):
        return []
    before, after = (
        listing.function(finding[side], finding["function"]) for side in ("source", "target")
    )
    lines = list(unified_diff(before, after, lineterm="", n=2))[2:]
    kept = [line for line in lines if not _NAMED_BY_VALUE.match(line)]
    if len(lines) <= _SHORT_DIFF or kept == lines:
        return lines
    return [*kept, f"… without {doc.plural(len(lines) - len(kept), 'constant')} named by value"]
