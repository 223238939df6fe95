"""Which passes a program is given to: mostly those that have rewritten ops like its own."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from random import Random

from strategies.generation import Case
from verify.campaign.traits import is_filler
from verify.decide.result import Result
from verify.tools import pipelines
from verify.tools.mlir_opt import Tool
from verify.tools.pipelines import CANONICALIZE

Rates = Mapping[str, Mapping[str, float]]
"""By passes, then by op or element type: the share of its programs in which they rewrote it."""

_ANY = "any"
_CONVERSION = "conversion"
_CONVERTED = 0.6  # Of the programs whose ops are all lowered.
_CANONICALIZED = 0.4  # Its weight beside another pass, which has at most 1.
_LEAST = 0.08  # A pass that has never rewritten an op may yet do so.
_PROGRAMS_PER_REWRITE = 100  # Each pass in a round costs a start of the tool.
_INERT_AFTER = 100  # Tries for each rewrite.
_GRID = re.compile(r"vector<\d+x\d")


def _kind(passes: str) -> str:
    """Conversions that differ only in `--canonicalize` lower the same ops."""
    return _CONVERSION if pipelines.converted_dialects(passes) and " " in passes else passes


def effect(case: Case, result: Result) -> dict[str, bool]:
    """For each op and element type of the program, whether the passes rewrote it."""
    source = Counter(case.ops)
    if result.is_finding:
        rewritten = set(source)
    elif pipelines.converted_dialects(result.passes):
        rewritten = set(source).difference(result.left) if result.target_ops else set()
    else:
        target = Counter(op for op in result.target_ops if not is_filler(op))
        changed = {op for op in source if source[op] != target[op]}
        # Nearly every pass folds, so only more ops show that another pass's own patterns ran.
        grown = target.total() > source.total()
        rewritten = (changed or set(source)) if grown else set()
        rewritten |= changed if result.passes == CANONICALIZE else set()
    whole = dict.fromkeys((_ANY, *case.elements), bool(rewritten))
    return whole | {op: op in rewritten for op in source}


class Effects:
    """`counts` holds, by passes and then by op or element type, the tries and the rewrites."""

    def __init__(self, counts: dict[str, dict[str, list[int]]]) -> None:
        self.counts = counts

    def add(self, passes: str, effect: Mapping[str, bool]) -> None:
        counts = self.counts.setdefault(_kind(passes), {})
        for name, rewritten in effect.items():
            tally = counts.setdefault(name, [0, 0])
            tally[0] += 1
            tally[1] += rewritten

    def inert(self) -> set[str]:
        """What has often been tried, and hardly ever rewritten."""
        tried, rewritten = Counter[str](), Counter[str]()
        for each in self.counts.values():
            for name, (tries, rewrites) in each.items():
                tried[name] += tries
                rewritten[name] += rewrites
        return {name for name in tried if tried[name] > _INERT_AFTER * (rewritten[name] + 1)}

    def rates(self) -> Rates:
        """What has seldom been tried counts as rewritten, so that it is tried."""
        return {
            passes: {name: (rewrites + 1) / (tries + 1) for name, (tries, rewrites) in each.items()}
            for passes, each in self.counts.items()
        }


def standard_pipelines(tool: Tool, dialects: set[str]) -> list[str]:
    if tool.passes is not None:
        return [tool.passes]
    conversions = pipelines.conversions(tool.version, tool.pass_names)
    return [*conversions, CANONICALIZE, *pipelines.rewrites(dialects, tool.pass_names)]


def route(cases: Sequence[Case], tool: Tool, number: int, rates: Rates, draw: Random) -> list[str]:
    """The passes for each program of the round with this number."""
    conversions = pipelines.conversions(tool.version, tool.pass_names)
    conversion = conversions[number // 2 % len(conversions) if number % 2 else 0]
    ops = dict.fromkeys(op for case in cases for op in case.ops)
    count = min(len(cases) // _PROGRAMS_PER_REWRITE, len(ops) // 3) + 1
    rewrites = _rewrites(list(ops), tool, count, rates, draw)

    def passes(case: Case) -> str:
        if draw.random() < _chance_of_conversion(case, conversion, rates):
            return conversion
        fitting = [flag for flag, ops in rewrites.items() if not ops.isdisjoint(case.ops)]
        weights = [_promise(case, rates.get(flag, {})) for flag in fitting]
        return draw.choices([CANONICALIZE, *fitting], [_CANONICALIZED, *weights])[0]

    return list(map(passes, cases))


def _rewrites(
    ops: list[str], tool: Tool, count: int, rates: Rates, draw: Random
) -> dict[str, set[str]]:
    """Some of the tool's other passes, each with the ops that it may rewrite."""
    by_dialect = defaultdict(list)
    for op in ops:
        by_dialect[op.partition(".")[0]].append(op)
    takes = defaultdict[str, list[str]](list)
    for dialect, own in by_dialect.items():
        for flag in pipelines.rewrites([dialect], tool.pass_names):
            takes[flag] += own
    weights = [
        1 + sum(rates.get(flag, {}).get(op, 1) for op in own) ** 0.5 for flag, own in takes.items()
    ]
    chosen = draw.choices(list(takes), weights, k=count) if takes else []
    return {flag: set(takes[flag]) for flag in chosen}


def _chance_of_conversion(case: Case, conversion: str, rates: Rates) -> float:
    """One op that is left makes the program `declined`, and so does an n-D vector, mostly."""
    if any(op.startswith("spirv.") for op in case.ops):
        return 0
    lowered = rates.get(_kind(conversion), {})
    worst = min((lowered.get(op, 1) for op in case.ops), default=1)
    hopeless = conversion not in pipelines.UNROLLING_CONVERSIONS and _GRID.search(case.text)
    return _CONVERTED * max(_LEAST, min(1, 2 * worst) / (4 if hopeless else 1))


def _promise(case: Case, rewritten: Mapping[str, float]) -> float:
    """Some passes go by the type, such as those that emulate one."""
    best = max(rewritten.get(op, 1) for op in case.ops)
    lift = max(rewritten.get(name, 1) for name in case.elements) / rewritten.get(_ANY, 1)
    return min(max(best * lift, _LEAST), 1)
