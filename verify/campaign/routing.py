"""Which passes a program is given to: mostly those that have rewritten ops like its own."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from math import prod
from random import Random

from strategies.generation import OPS
from strategies.ops.catalogue import VALUE_OPS
from verify.campaign.effects import ANY, Effects
from verify.campaign.guidance.shapes import CONVERSION
from verify.campaign.specimens import Route, Specimen
from verify.rewriters.protocol import Rewriter
from verify.tools.mlir_opt import pipelines, scripts
from verify.tools.mlir_opt.families import family_of
from verify.tools.mlir_opt.pipelines import CANONICALIZE
from verify.tools.mlir_opt.rewrites import VECTOR_MEMORY

_CONVERTED = 0.45  # Of the programs whose ops are all lowered, those that go there first.
_CANONICALIZED = 0.6  # At least, of the rest.
_LEAST = 0.08  # A pass that has never rewritten an op may yet do so.
_STANDING_BY = 7
_LAST_TRIES = 2
_GRID = re.compile(r"vector<\d+x\d")


def _dialect(op: str) -> str:
    dialect = op.partition(".")[0]
    return VECTOR_MEMORY if dialect == "vector" and op in OPS and op not in VALUE_OPS else dialect


@cache
def _rewrites(op: str, version: int, available: frozenset[str]) -> list[str]:
    has_scripts = version >= scripts.SINCE and "transform-interpreter" in available
    scripted = [x.passes for x in scripts.SCRIPTS if has_scripts and op in x.ops.split()]
    return pipelines.rewrites([op, _dialect(op)], available) + scripted


@cache
def _conversions(version: int, available: frozenset[str], needs: pipelines.Needs) -> list[str]:
    return pipelines.conversions(version, available, needs)


def rewrites_of(ops: Iterable[str], tool: Rewriter) -> list[str]:
    """The tool's lesser passes: those besides the conversions and `--canonicalize`."""
    if not tool.awaits_passes:
        return []
    version, available = tool.version, tool.pass_names
    flags = (flag for op in sorted(set(ops)) for flag in _rewrites(op, version, available))
    return list(dict.fromkeys(flags))


def own_pipelines(tool: Rewriter) -> list[str]:
    """Those that a program may meet in any round."""
    if not tool.awaits_passes:
        return [] if tool.passes is None else [tool.passes]
    return [*pipelines.conversions(tool.version, tool.pass_names), CANONICALIZE]


def standard_pipelines(tool: Rewriter, ops: Iterable[str]) -> list[str]:
    return own_pipelines(tool) + rewrites_of(ops, tool)


def _conversion_of(specimen: Specimen, tool: Rewriter, number: int) -> str:
    """Every other round takes the plainest, and the rest take each in turn."""
    conversions = _conversions(tool.version, tool.pass_names, pipelines.needs_of(specimen.text))
    conversion = conversions[number // 2 % len(conversions) if number % 2 else 0]
    if family_of(tool.pass_names).needs_inlining and "call @" in specimen.text:
        return f"--inline {conversion}"
    return conversion


def _after(first: str, specimen: Specimen, conversion: str) -> Route:
    """The route that starts with these passes. SPIR-V has no conversion."""
    is_spirv = "spirv" in map(_dialect, specimen.ops)
    return tuple(dict.fromkeys((first, CANONICALIZE, CANONICALIZE if is_spirv else conversion)))


def route(
    specimens: Sequence[Specimen], tool: Rewriter, number: int, effects: Effects, draw: Random
) -> list[Route]:
    """One for each program of the round. A lesser pass comes first only if some wish for it."""
    hoped = cache(effects.hoped)
    wished = {specimen.wish for specimen in specimens}
    spare = wished.union(_standing_by(specimens, tool, effects))

    def first(specimen: Specimen, conversion: str, lesser: list[str]) -> str:
        if specimen.wish == CONVERSION or pipelines.converted_dialects(specimen.wish):
            return conversion
        # A wish may come from a stored file, so it counts only if it is a pass of ours.
        if specimen.wish == CANONICALIZE or specimen.wish in lesser:
            return specimen.wish
        if draw.random() < _chance_of_conversion(specimen, conversion, hoped(conversion)):
            return conversion
        fitting = [flag for flag in lesser if flag in wished]
        promises = [_promise(specimen, hoped(flag)) for flag in fitting]
        others = min(sum(promises), 1) * (1 - _CANONICALIZED)
        return draw.choices(fitting, promises)[0] if draw.random() < others else CANONICALIZE

    def whole(specimen: Specimen) -> Route:
        conversion, lesser = _conversion_of(specimen, tool, number), rewrites_of(specimen.ops, tool)
        start = _after(first(specimen, conversion, lesser), specimen, conversion)
        promises = {flag: _promise(specimen, hoped(flag)) for flag in lesser if flag in spare}
        last = sorted((x for x in promises if promises[x] > _LEAST), key=lambda x: -promises[x])
        return tuple(dict.fromkeys((*start, *last[:_LAST_TRIES])))

    return list(map(whole, specimens))


def _standing_by(specimens: Sequence[Specimen], tool: Rewriter, effects: Effects) -> list[str]:
    """The passes likeliest to change what `--canonicalize` and the conversion leave alone."""
    folded, lowered = effects.hoped(CANONICALIZE), effects.hoped(CONVERSION)
    idle = defaultdict[str, float](float)  # By op, how many programs with it will be left alone.
    for specimen in specimens:
        is_left = 1 - min((lowered.get(op, 1) for op in specimen.ops), default=1)
        chance = is_left * prod(1 - folded.get(op, 0) for op in dict.fromkeys(specimen.ops))
        for op in set(specimen.ops):
            idle[op] += chance
    shown, chosen = cache(effects.shown), list[str]()
    for _ in range(_STANDING_BY):
        gains = defaultdict[str, float](float)
        for op in sorted(idle):
            for flag in rewrites_of([op], tool):
                gains[flag] += idle[op] * shown(flag).get(op, 0)
        if not any(gains.values()):
            break
        chosen.append(max(gains, key=gains.__getitem__))
        for op in idle:
            idle[op] *= 1 - shown(chosen[-1]).get(op, 0)
    return chosen


def _chance_of_conversion(
    specimen: Specimen, conversion: str, lowered: Mapping[str, float]
) -> float:
    """One op that is left makes the program `declined`, and so does an n-D vector, mostly."""
    if "spirv" in map(_dialect, specimen.ops):
        return 0
    if "gpu.func" in specimen.text:
        return 1
    worst = min((lowered.get(op, 1) for op in specimen.ops), default=1)
    hopeless = conversion not in pipelines.UNROLLING_CONVERSIONS and _GRID.search(specimen.text)
    return _CONVERTED * max(_LEAST, min(1, 2 * worst) / (4 if hopeless else 1))


def _promise(specimen: Specimen, rewritten: Mapping[str, float]) -> float:
    """Some passes go by the type, such as those that emulate one."""
    best = max((rewritten.get(op, 1) for op in specimen.ops), default=0)
    by_type = max((rewritten.get(name, 1) for name in specimen.elements), default=0)
    lift = by_type / rewritten.get(ANY, 1)
    return min(max(best * lift, _LEAST), 1)
