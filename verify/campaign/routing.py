"""Which passes a program is given to: mostly those that have rewritten ops like its own."""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from random import Random

from strategies.generation import OPS
from strategies.ops.catalogue import VALUE_OPS
from verify.campaign.effects import ANY, Effects
from verify.campaign.guidance.shapes import CONVERSION
from verify.campaign.specimens import Route, Specimen
from verify.rewriters.protocol import Rewriter
from verify.tools.mlir_opt import pipelines
from verify.tools.mlir_opt.families import family_of
from verify.tools.mlir_opt.pipelines import CANONICALIZE
from verify.tools.mlir_opt.rewrites import VECTOR_MEMORY

_CONVERTED = 0.3  # Of the programs whose ops are all lowered, those that go there first.
_CANONICALIZED = 0.4  # At least, of the rest.
_LEAST = 0.08  # A pass that has never rewritten an op may yet do so.
_PROGRAMS_PER_REWRITE = 60  # Each pass in a round costs a start of the tool.
_SUREST = 4  # The passes that have rewritten most stand by for what nothing else changes.
_LAST_TRIES = 3
_GRID = re.compile(r"vector<\d+x\d")


def _dialect(op: str) -> str:
    dialect = op.partition(".")[0]
    return VECTOR_MEMORY if dialect == "vector" and op in OPS and op not in VALUE_OPS else dialect


@cache
def _rewrites(dialect: str, available: frozenset[str]) -> list[str]:
    return pipelines.rewrites([dialect], available)


@cache
def _conversions(version: int, available: frozenset[str], needs: pipelines.Needs) -> list[str]:
    return pipelines.conversions(version, available, needs)


def _rewrites_of(ops: Iterable[str], tool: Rewriter) -> list[str]:
    dialects = sorted(set(map(_dialect, ops)))
    flags = (flag for dialect in dialects for flag in _rewrites(dialect, tool.pass_names))
    return list(dict.fromkeys(flags))


def standard_pipelines(tool: Rewriter, ops: Iterable[str]) -> list[str]:
    if not tool.awaits_passes:
        return [] if tool.passes is None else [tool.passes]
    conversions = pipelines.conversions(tool.version, tool.pass_names)
    return [*conversions, CANONICALIZE, *_rewrites_of(ops, tool)]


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
    """One for each program of the round with this number."""
    ops = {op for specimen in specimens for op in specimen.ops}
    flags, hoped, shown = _rewrites_of(ops, tool), cache(effects.hoped), effects.shown
    count = min(len(specimens) // _PROGRAMS_PER_REWRITE, len(ops) // 3) + 1
    weights = [2 * _LEAST + hoped(flag).get(ANY, 1) for flag in flags]
    chosen = set(draw.choices(flags, weights, k=count) if flags else ())

    def first(specimen: Specimen, conversion: str) -> str:
        if specimen.wish == CONVERSION or pipelines.converted_dialects(specimen.wish):
            return conversion
        # A wish may come from a stored file, so it counts only if it is a pass of ours.
        if specimen.wish == CANONICALIZE or specimen.wish in _rewrites_of(specimen.ops, tool):
            return specimen.wish
        if draw.random() < _chance_of_conversion(specimen, conversion, hoped(conversion)):
            return conversion
        fitting = [flag for flag in _rewrites_of(specimen.ops, tool) if flag in chosen]
        promises = [_promise(specimen, hoped(flag)) for flag in fitting]
        others = min(sum(promises), 1) * (1 - _CANONICALIZED)
        return draw.choices(fitting, promises)[0] if draw.random() < others else CANONICALIZE

    surest = sorted(flags, key=lambda flag: -shown(flag).get(ANY, 0))[: min(count, _SUREST)]
    spare = chosen.union(surest)

    def whole(specimen: Specimen) -> Route:
        conversion = _conversion_of(specimen, tool, number)
        fitting = [flag for flag in _rewrites_of(specimen.ops, tool) if flag in spare]
        fitting.sort(key=lambda flag: -_promise(specimen, hoped(flag)))
        start = _after(first(specimen, conversion), specimen, conversion)
        return tuple(dict.fromkeys((*start, *fitting[:_LAST_TRIES])))

    return list(map(whole, specimens))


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
    best = max(rewritten.get(op, 1) for op in specimen.ops)
    lift = max(rewritten.get(name, 1) for name in specimen.elements) / rewritten.get(ANY, 1)
    return min(max(best * lift, _LEAST), 1)
