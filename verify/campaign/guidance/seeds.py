"""A user's own functions, each with the passes of one of its RUN lines."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any, NamedTuple

from verify.campaign.guidance.corpus import Entry
from verify.campaign.seen import digest
from verify.notices import warn
from verify.rewriters.protocol import Rewriter
from verify.tools.process import ToolError


class Seed(NamedTuple):
    """Without `passes`, it goes where a generated program would."""

    place: str
    text: str
    ops: tuple[str, ...]
    cost: float
    passes: str = ""

    def entry(self) -> Entry:
        entry = Entry(self.text, self.passes, self.ops, cost=self.cost, is_seed=True)
        return replace(entry, keeps_passes=bool(self.passes))


class UnusableSeed(NamedTuple):
    place: str
    reason: str


class Seeds:
    def __init__(
        self, rewriter: Rewriter, seeds: Iterable[Seed] = (), skipped: Iterable[UnusableSeed] = ()
    ) -> None:
        self._rewriter, self._seeds, self._skipped = rewriter, list(seeds), list(skipped)
        entries = (seed.entry() for seed in self._seeds)
        self.entries = {entry.hash: entry for entry in entries}
        self.passes = frozenset(seed.passes for seed in self._seeds if seed.passes)
        self._checked = {""}

    def can_run(self, passes: str) -> bool:
        """Asked when a RUN line is first due, since each answer takes a start of the tool."""
        if passes in self._checked:
            return True
        try:
            self._rewriter.confining().with_passes(passes).check_passes()
        except ToolError as error:
            self._drop(lambda seed: seed.passes == passes, str(error))
            self.passes -= {passes}
            return False
        self._checked.add(passes)
        return True

    def reject(self, parent: int, hash: int, reason: str) -> None:
        """The tool would not read a program with this hash, which may be the seed itself."""
        if (entry := self.entries.get(parent)) and digest(entry.text) == hash:
            self._drop(lambda seed: seed.text == entry.text, f"the tool rejects it: {reason}")

    def _drop(self, is_meant: Callable[[Seed], bool], reason: str) -> None:
        dropped = list(filter(is_meant, self._seeds))
        self._seeds = [seed for seed in self._seeds if not is_meant(seed)]
        for seed in dropped:
            self.entries.pop(seed.entry().hash, None)
        places = dict.fromkeys(seed.place for seed in dropped)
        self._skipped += [UnusableSeed(place, reason) for place in places]

    def warn_if_useless(self) -> None:
        if self._skipped and not self._seeds:
            place, reason = self._skipped[0]
            warn(f"no seed could be used, so only generated programs ran; {place}: {reason}")

    def document(self) -> dict[str, Any]:
        if not (self._seeds or self._skipped):
            return {}
        skipped = [each._asdict() for each in self._skipped]
        return {"seeds": {"used": len({seed.place for seed in self._seeds}), "skipped": skipped}}
