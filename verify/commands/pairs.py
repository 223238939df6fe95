"""Deciding two given files, function by function."""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterator
from dataclasses import replace

from verify.commands.inputs import Found, functions_in_chunk, no_function, unreadable
from verify.decide.result import Result
from verify.decide.settings import Settings
from verify.decide.verdicts import confirmed, decide_pair
from verify.ir.errors import Source
from verify.refinement.verdict import Verdict
from verify.tools.mlir_opt import lit

_Entries = list[Found | Result]


def check_pair(source: Source, target: Source, settings: Settings) -> Iterator[Result]:
    """Files with as many chunks pair up chunk by chunk."""
    ours, theirs = (
        [functions_in_chunk(chunk, settings.table) for chunk in lit.chunks(side)]
        for side in (source, target)
    )
    if not any(ours) or not any(theirs):
        yield replace(no_function(target if any(ours) else source), file=source.name)
        return
    if len(ours) != len(theirs) or any(map(_differ, ours, theirs)):
        ours, theirs = ([[entry for chunk in side for entry in chunk]] for side in (ours, theirs))
    for before, after in zip(ours, theirs, strict=True):
        for result in _check_chunk(before, after, source, target, settings):
            yield replace(result, file=source.name)


def _functions(entries: _Entries) -> list[Found]:
    return [entry for entry in entries if isinstance(entry, Found)]


def _name(found: Found) -> str:
    return found.placed.function.name


def _path(found: Found) -> tuple[str, ...]:
    return (*(module.name for module in found.placed.modules if module.name), _name(found))


def _differ(before: _Entries, after: _Entries) -> bool:
    """Whether two chunks cannot be partners. A tool leaves one empty where it fails."""
    ours, theirs = ({*map(_name, _functions(side))} for side in (before, after))
    return ours.isdisjoint(theirs) if ours and theirs else bool(after and not before)


def _partners(sources: list[Found], targets: list[Found]) -> dict[Found, Found]:
    """By name within modules of the same names, then by name alone, and else in order."""
    partners: dict[Found, Found] = {}
    keys: tuple[Callable[[Found], Hashable], ...] = (_path, _name)
    for key in keys:
        free: dict[Hashable, deque[Found]] = defaultdict(deque)
        taken = set(partners.values())
        for found in targets:
            if found not in taken:
                free[key(found)].append(found)
        for found in sources:
            if found not in partners and (candidates := free[key(found)]):
                partners[found] = candidates.popleft()
    return partners


def _check_chunk(
    before: _Entries, after: _Entries, source: Source, target: Source, settings: Settings
) -> Iterator[Result]:
    sources, targets = _functions(before), _functions(after)
    partners = _partners(sources, targets)
    faults = [_blamed_on_target(entry) for entry in after if isinstance(entry, Result)]
    yield from (entry for entry in before if isinstance(entry, Result))
    results = []
    for found in sources:
        function = found.placed.function
        if found in partners:
            result = _decide(found, partners[found], settings)
        elif function.error:
            result = Result(Verdict.ERROR, str(function.error))
        elif faults:
            result = faults[0]
        elif function.visibility == "private":
            result = Result(Verdict.VACUOUS, "the target has dropped this private function")
        else:
            result = Result(Verdict.ERROR, _lacks(target, found))
        results.append(result)
        yield replace(result, line=found.line, function=function.name)
    if sources:
        yield from faults[1:] if faults and faults[0] in results else faults
        yield from _unpaired(targets, set(partners.values()), source)


def _blamed_on_target(fault: Result) -> Result:
    return Result(
        Verdict.ERROR if fault.obstacle == "limit" else Verdict.INVALID, fault.reason, line=1
    )


def _unpaired(targets: list[Found], paired: set[Found], source: Source) -> Iterator[Result]:
    """A target may add only functions that it calls."""
    bodies = (found.placed.function.walk() for found in targets)
    called = {op.callee for body in bodies for op in body if op.callee}
    for found in targets:
        if found not in paired and _name(found) not in called:
            if error := found.placed.function.error:
                result = _blamed_on_target(unreadable(error))
            else:
                result = Result(Verdict.ERROR, _lacks(source, found))
            yield replace(result, line=1, function=_name(found))


def _lacks(other: Source, found: Found) -> str:
    function = found.placed.function
    return f"{found.chunk.locate(function.span[0])}: {other.name} has no function @{function.name}"


def _decide(source: Found, target: Found, settings: Settings) -> Result:
    result = decide_pair(source.placed, target.placed, settings)
    if not result.is_finding:
        return result
    before, after = (f.chunk.text[slice(*f.placed.function.span)] + "\n" for f in (source, target))
    result = replace(result, source=before, target=after)
    is_asked = settings.confirm and result.verdict == Verdict.REFUTED
    return confirmed(result, source.placed, target.placed, settings.table) if is_asked else result
