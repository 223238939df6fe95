"""Deciding two given files, function by function."""

from collections.abc import Iterator

from verify.commands.callers import is_in_doubt, through_callers
from verify.commands.inputs import Found, functions_in_chunk, no_function, unreadable
from verify.commands.shares import Ranked, Share
from verify.decide.guard import guarded
from verify.decide.result import Result
from verify.decide.settings import Settings
from verify.decide.verdicts import confirmed, decide_pair
from verify.ir.cutting import cut_out
from verify.ir.errors import Source
from verify.ir.text.symbols import symbols_in
from verify.records import cached_property
from verify.refinement.verdict import Verdict
from verify.rewriters.pairing import pair_functions, too_many
from verify.rewriters.program import Program
from verify.tools.mlir_opt import lit

_Entries = list[Found | Result]


def check_pair(
    source: Source, target: Source, settings: Settings, share: Share
) -> Iterator[Ranked]:
    chunks = share.reading((source, target), lambda: _chunk_pairs(source, target, settings))
    if isinstance(chunks, Result):
        yield (), chunks.but(file=source.name)
        return
    places = [(chunk, number) for chunk in chunks for number in range(len(chunk.sources))]
    names = [chunk.sources[number].name for chunk, number in places]
    mine = {places[number] for number in share.of(names)}
    with_faults = share.function not in names
    for place, chunk in enumerate(chunks):
        if with_faults:
            yield from (((place, -1, n), each) for n, each in enumerate(chunk.unreadable))
        for number, found in enumerate(chunk.sources):
            if (chunk, number) in mine:
                yield (place, 0, number), chunk.result(found)
        if with_faults and chunk.sources:
            yield from (((place, 1, n), each) for n, each in enumerate(chunk.left_over()))


def _chunk_pairs(source: Source, target: Source, settings: Settings) -> "list[_Chunks] | Result":
    """Files with as many chunks pair up chunk by chunk."""
    ours, theirs = (
        [functions_in_chunk(chunk, settings.table) for chunk in lit.chunks(side)]
        for side in (source, target)
    )
    if not any(ours) or not any(theirs):
        return no_function(target if any(ours) else source)
    if len(ours) != len(theirs) or any(map(_differ, ours, theirs)):
        ours, theirs = ([[entry for chunk in side for entry in chunk]] for side in (ours, theirs))
    return [_Chunks(*both, source, target, settings) for both in zip(ours, theirs, strict=True)]


def _functions(entries: _Entries) -> list[Found]:
    return [entry for entry in entries if isinstance(entry, Found)]


def _differ(before: _Entries, after: _Entries) -> bool:
    """Whether two chunks cannot be partners. A tool leaves one empty where it fails."""
    ours, theirs = ({each.name for each in _functions(side)} for side in (before, after))
    return ours.isdisjoint(theirs) if ours and theirs else bool(after and not before)


class _Chunks:
    """A chunk of the source and its partner."""

    def __init__(
        self, before: _Entries, after: _Entries, source: Source, target: Source, settings: Settings
    ) -> None:
        self.source, self.target, self.settings = source, target, settings
        self.sources, self.targets = _functions(before), _functions(after)
        self.unreadable = [entry for entry in before if isinstance(entry, Result)]
        self.faults = [_blamed_on_target(entry) for entry in after if isinstance(entry, Result)]
        pairing = pair_functions(*([x.placed for x in xs] for xs in (self.sources, self.targets)))
        self.partners = {self.sources[s]: self.targets[t] for s, t in pairing.targets.items()}
        self.doubtful = {self.sources[number] for number in pairing.doubtful}
        self.added = [self.targets[number] for number in sorted(pairing.added)]
        self._decided: dict[Found, Result] = {}

    def result(self, found: Found) -> Result:
        result = guarded(self._judged, found)
        return result.but(file=self.source.name, line=found.line, function=found.name)

    def _judged(self, found: Found) -> Result:
        result = self._alone(found)
        partner = self.partners.get(found)
        if partner and is_in_doubt(found, result) and not partner.placed.function.error:
            result = through_callers(found, result, self.sources, self._alone)
        if not result.is_finding:
            return result
        if partner:
            result = self._with_texts(result, found, partner)
        return self._placed(result, found.line, found.name, found.text + "\n" if partner else "")

    def _placed(self, result: Result, line: int, function: str, former_source: str = "") -> Result:
        result = result.but(file=self.source.name, line=line, function=function)
        if not result.is_finding:
            return result
        from verify.commands.finding_ids import identified  # Late, for a quick start.

        return identified(result, self.settings.table, [former_source])

    def _alone(self, found: Found) -> Result:
        if found not in self._decided:
            self._decided[found] = guarded(self._decide, found)
        return self._decided[found]

    def _decide(self, found: Found) -> Result:
        function, settings = found.placed.function, self.settings
        if partner := self.partners.get(found):
            program = Program(found.placed, settings.table)
            if settings.environment:
                program = program.in_environment(settings.environment)
            result = decide_pair(program.placed, partner.placed, settings)
            if settings.confirm and result.verdict == Verdict.REFUTED:
                return confirmed(result, program.placed, partner.placed, settings)
            return result
        if function.error:
            return Result(Verdict.ERROR, str(function.error))
        if found in self.doubtful:
            return Result(Verdict.ERROR, f"{found.place}: {too_many(found.name)}")
        if self.faults:
            return self.faults[0]
        if function.visibility == "private":
            return Result(Verdict.VACUOUS, "the target has dropped this private function")
        return Result(Verdict.ERROR, _lacks(self.target, found))

    def _with_texts(self, result: Result, source: Found, target: Found) -> Result:
        return result.but(source=self._whole(source), target=self._whole(target))

    def _whole(self, found: Found) -> str:
        """The function as it was written, or else printed with all that it needs."""
        placed = cut_out(found.placed, found.placed.function)
        top = placed.modules[0]
        is_alone = top.items == (placed.function,) and not (top.attributes or top.aliases)
        if is_alone or any(each.error for each in placed.with_callees()):
            return found.text + "\n"
        return Program(placed, self.settings.table).shown()

    def left_over(self) -> Iterator[Result]:
        """The target's faults that no function took, and the functions that it may not add."""
        unpaired = (x for x in self.sources if x not in self.partners and x not in self.doubtful)
        is_told = any(not each.placed.function.error for each in unpaired)
        yield from (self._placed(fault, 1, "") for fault in self.faults[is_told:])
        for found in self.added:
            if found.name not in self._referred:
                error = found.placed.function.error
                lacking = Result(Verdict.ERROR, _lacks(self.source, found))
                result = _blamed_on_target(unreadable(error)) if error else lacking
                yield self._placed(result, 1, found.name)

    @cached_property
    def _referred(self) -> set[str]:
        """A target may add only functions that another of its functions names."""
        return {name for x in self.targets for name in symbols_in(x.text) if name != x.name}


def _blamed_on_target(fault: Result) -> Result:
    if fault.obstacle:  # A limit or a fault of ours says nothing against the target.
        return Result(Verdict.ERROR, fault.reason, obstacle=fault.obstacle)
    return Result(Verdict.INVALID, fault.reason)


def _lacks(other: Source, found: Found) -> str:
    return f"{found.place}: {other.name} has no function @{found.name}"
