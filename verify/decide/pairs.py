"""Deciding two given files, function by function."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from verify.decide.inputs import Found, functions_in
from verify.decide.result import Result
from verify.decide.settings import Settings
from verify.decide.verdicts import decide_pair
from verify.ir.errors import Source


def check_pair(source: Source, target: Source, settings: Settings) -> Iterator[Result]:
    """Functions pair up by name, and in order where a name is used more than once."""
    candidates: dict[str, list[Found]] = defaultdict(list)
    broken = None
    for found in functions_in(target):
        if isinstance(found, Found):
            candidates[found.placed.function.name].append(found)
        else:
            broken = broken or found
    called = {
        op["callee"]
        for group in candidates.values()
        for found in group
        for op in found.placed.function.body
        if "callee" in op.attributes
    }
    readable = False
    for found in functions_in(source):
        if isinstance(found, Result):
            yield found
            continue
        readable, function = True, found.placed.function
        if candidates[function.name]:
            result = _decide(found, candidates[function.name].pop(0), settings)
        elif function.error:
            result = Result("error", str(function.error))
        elif broken:
            unusable = "limit of" in broken.reason or not target.text.strip()
            result = Result("error" if unusable else "invalid", broken.reason)
        elif function.visibility == "private":
            result = Result("vacuous", "the target has dropped this private function")
        else:
            result = Result("error", _lacks(target, found))
        yield replace(result, file=source.name, line=found.line, function=function.name)
    for name, group in candidates.items() if readable else ():
        for found in group if name not in called else ():
            yield Result("error", _lacks(source, found), source.name, 1, name)


def _lacks(other: Source, found: Found) -> str:
    function = found.placed.function
    return f"{found.chunk.locate(function.span[0])}: {other.name} has no function @{function.name}"


def _decide(source: Found, target: Found, settings: Settings) -> Result:
    result = decide_pair(source.placed, target.placed, settings)
    if not result.is_finding:
        return result
    before, after = (f.chunk.text[slice(*f.placed.function.span)] + "\n" for f in (source, target))
    result = replace(result, source=before, target=after)
    if settings.confirm and result.verdict == "refuted":
        from verify.decide.confirm import confirm
        from verify.dialects.table import standard_table

        said = confirm(source.placed, target.placed, result.witness, standard_table())
        return replace(result, confirmation=said)
    return result
