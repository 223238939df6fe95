"""Which passes a program is given to: mostly those that have rewritten ops like its own."""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from random import Random

from strategies.generation import OPS, Case
from strategies.ops.catalogue import VALUE_OPS
from verify.campaign.effects import ANY, Effects
from verify.rewriters.protocol import Rewriter
from verify.tools.mlir_opt import pipelines
from verify.tools.mlir_opt.pipelines import CANONICALIZE
from verify.tools.mlir_opt.rewrites import VECTOR_MEMORY

Route = tuple[str, ...]
"""Passes to try in turn, until some change the program."""

_CONVERTED = 0.3  # Of the programs whose ops are all lowered, those that go there first.
_CANONICALIZED = 0.4  # At least, of the rest.
_LEAST = 0.08  # A pass that has never rewritten an op may yet do so.
_ASIDE = 0.002  # The weight of the ops that a pass in focus has not rewritten.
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


def focus(tool: Rewriter, effects: Effects, draw: Random) -> tuple[str, dict[str, float]] | None:
    """A pass that rewrites something, and weights that favour the ops that it rewrites."""
    flags = _rewrites_of(OPS, tool)
    shown = {flag: effects.shown(flag) for flag in flags}
    weights = [shown[flag].get(ANY, 0) ** 0.5 for flag in flags]
    if not any(weights):
        return None
    [flag] = draw.choices(flags, weights)
    return flag, {op: max(shown[flag].get(op, 0), _ASIDE) for op in OPS}


def conversion_of(case: Case, tool: Rewriter, number: int) -> str:
    """Every other round takes the plainest, and the rest take each in turn."""
    conversions = _conversions(tool.version, tool.pass_names, pipelines.needs_of(case.text))
    return conversions[number // 2 % len(conversions) if number % 2 else 0]


def after(first: str, case: Case, conversion: str) -> Route:
    """The route that starts with these passes. SPIR-V has no conversion."""
    is_spirv = "spirv" in map(_dialect, case.ops)
    return tuple(dict.fromkeys((first, CANONICALIZE, CANONICALIZE if is_spirv else conversion)))


def route(
    cases: Sequence[Case], tool: Rewriter, number: int, effects: Effects, draw: Random
) -> list[Route]:
    """One for each program of the round with this number."""
    ops = {op for case in cases for op in case.ops}
    flags, hoped, shown = _rewrites_of(ops, tool), cache(effects.hoped), effects.shown
    count = min(len(cases) // _PROGRAMS_PER_REWRITE, len(ops) // 3) + 1
    weights = [2 * _LEAST + hoped(flag).get(ANY, 1) for flag in flags]
    chosen = set(draw.choices(flags, weights, k=count) if flags else ())

    def first(case: Case, conversion: str) -> str:
        if draw.random() < _chance_of_conversion(case, conversion, hoped(conversion)):
            return conversion
        fitting = [flag for flag in _rewrites_of(case.ops, tool) if flag in chosen]
        promises = [_promise(case, hoped(flag)) for flag in fitting]
        others = min(sum(promises), 1) * (1 - _CANONICALIZED)
        return draw.choices(fitting, promises)[0] if draw.random() < others else CANONICALIZE

    surest = sorted(flags, key=lambda flag: -shown(flag).get(ANY, 0))[: min(count, _SUREST)]
    spare = chosen.union(surest)

    def whole(case: Case) -> Route:
        conversion = conversion_of(case, tool, number)
        fitting = [flag for flag in _rewrites_of(case.ops, tool) if flag in spare]
        fitting.sort(key=lambda flag: -_promise(case, hoped(flag)))
        start = after(first(case, conversion), case, conversion)
        return tuple(dict.fromkeys((*start, *fitting[:_LAST_TRIES])))

    return list(map(whole, cases))


def _chance_of_conversion(case: Case, conversion: str, lowered: Mapping[str, float]) -> float:
    """One op that is left makes the program `declined`, and so does an n-D vector, mostly."""
    if "spirv" in map(_dialect, case.ops):
        return 0
    if case.recipe.workgroup:
        return 1
    worst = min((lowered.get(op, 1) for op in case.ops), default=1)
    hopeless = conversion not in pipelines.UNROLLING_CONVERSIONS and _GRID.search(case.text)
    return _CONVERTED * max(_LEAST, min(1, 2 * worst) / (4 if hopeless else 1))


def _promise(case: Case, rewritten: Mapping[str, float]) -> float:
    """Some passes go by the type, such as those that emulate one."""
    best = max(rewritten.get(op, 1) for op in case.ops)
    lift = max(rewritten.get(name, 1) for name in case.elements) / rewritten.get(ANY, 1)
    return min(max(best * lift, _LEAST), 1)
