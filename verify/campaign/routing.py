"""Which passes a program is given to: mostly those that have rewritten ops like its own."""

import re
from collections.abc import Mapping, Sequence
from random import Random

from strategies.generation import OPS, Case
from verify.campaign.effects import ANY, Effects
from verify.rewriters.protocol import Rewriter
from verify.tools.mlir_opt import pipelines
from verify.tools.mlir_opt.pipelines import CANONICALIZE

_CONVERTED = 0.6  # Of the programs whose ops are all lowered.
_CANONICALIZED = 0.5  # At least, of the rest.
_LEAST = 0.08  # A pass that has never rewritten an op may yet do so.
_ASIDE = 0.002  # The weight of the ops that a pass in focus has not rewritten.
_PROGRAMS_PER_REWRITE = 120  # Each pass in a round costs a start of the tool.
_GRID = re.compile(r"vector<\d+x\d")


def _dialect(op: str) -> str:
    return op.partition(".")[0]


def standard_pipelines(tool: Rewriter, dialects: set[str]) -> list[str]:
    if not tool.awaits_passes:
        return [] if tool.passes is None else [tool.passes]
    conversions = pipelines.conversions(tool.version, tool.pass_names)
    return [*conversions, CANONICALIZE, *pipelines.rewrites(dialects, tool.pass_names)]


def focus(tool: Rewriter, effects: Effects, draw: Random) -> tuple[str, dict[str, float]] | None:
    """A pass that rewrites something, and weights that favour the ops that it rewrites."""
    flags = pipelines.rewrites(set(map(_dialect, OPS)), tool.pass_names)
    shown = {flag: effects.shown(flag) for flag in flags}
    weights = [shown[flag].get(ANY, 0) ** 0.5 for flag in flags]
    if not any(weights):
        return None
    [flag] = draw.choices(flags, weights)
    return flag, {op: max(shown[flag].get(op, 0), _ASIDE) for op in OPS}


def route(
    cases: Sequence[Case], tool: Rewriter, number: int, effects: Effects, draw: Random
) -> list[str]:
    """The passes for each program of the round with this number."""
    conversions = pipelines.conversions(tool.version, tool.pass_names)
    conversion = conversions[number // 2 % len(conversions) if number % 2 else 0]
    ops = {op for case in cases for op in case.ops}
    takes = {name: pipelines.rewrites([name], tool.pass_names) for name in set(map(_dialect, ops))}
    flags = pipelines.rewrites(takes, tool.pass_names)
    hoped = {passes: effects.hoped(passes) for passes in (conversion, *flags)}
    count = min(len(cases) // _PROGRAMS_PER_REWRITE, len(ops) // 3) + 1
    weights = [2 * _LEAST + hoped[flag].get(ANY, 1) for flag in flags]
    chosen = dict.fromkeys(draw.choices(flags, weights, k=count) if flags else ())

    def passes(case: Case) -> str:
        if draw.random() < _chance_of_conversion(case, conversion, hoped[conversion]):
            return conversion
        fitting = [flag for flag in chosen if any(flag in takes[_dialect(op)] for op in case.ops)]
        promises = [_promise(case, hoped[flag]) for flag in fitting]
        others = min(sum(promises), 1) * (1 - _CANONICALIZED)
        return draw.choices(fitting, promises)[0] if draw.random() < others else CANONICALIZE

    return list(map(passes, cases))


def _chance_of_conversion(case: Case, conversion: str, lowered: Mapping[str, float]) -> float:
    """One op that is left makes the program `declined`, and so does an n-D vector, mostly."""
    if "spirv" in map(_dialect, case.ops):
        return 0
    worst = min((lowered.get(op, 1) for op in case.ops), default=1)
    hopeless = conversion not in pipelines.UNROLLING_CONVERSIONS and _GRID.search(case.text)
    return _CONVERTED * max(_LEAST, min(1, 2 * worst) / (4 if hopeless else 1))


def _promise(case: Case, rewritten: Mapping[str, float]) -> float:
    """Some passes go by the type, such as those that emulate one."""
    best = max(rewritten.get(op, 1) for op in case.ops)
    lift = max(rewritten.get(name, 1) for name in case.elements) / rewritten.get(ANY, 1)
    return min(max(best * lift, _LEAST), 1)
