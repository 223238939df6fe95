"""What our meanings allow a function to return, and whether an execution is among that."""

from dataclasses import dataclass, replace

import numpy as np

from oracles.calls import Call
from verify.ir.errors import Unsupported
from verify.ir.program import Placed
from verify.ir.text.syntax import OpTable
from verify.ir.types import BF16, F16, F32, F64, FloatType, Type
from verify.refinement.showing import show
from verify.semantics.definition import OpDef
from verify.semantics.lanes import Lanes
from verify.terms.kernels import Column, column, decode
from verify.terms.numpy_backend import Columns, evaluate
from verify.terms.samples import ROWS
from verify.terms.term import Term, any_of, is_inexact, walk
from verify.tools.jobs import Rows, width_of

TOLERANCE = {BF16: 2.0**-6, F16: 2.0**-9, F32: 2.0**-20, F64: 2.0**-46}
"""Relative and absolute, for functions such as `exp` and for ops that may round otherwise."""

_ROWS_WITH_BUFFERS = 128  # Each is a dispatch of its own.
_ASSUMED = frozenset(
    {"overflow-is-poison", "core-remainder", "reduction-order", "distinct-buffers"}
)
"""Those that leave more inputs to compare. The others only excuse a lowering."""


@dataclass(frozen=True, eq=False)
class Prediction:
    """Columns hold one row for each input on which the function has no undefined behaviour."""

    call: Call
    argument_types: list[Type]
    arguments: list[Column]
    result_types: list[Type]
    results: Lanes
    allowed: list[list[Column]]  # The result lanes, under each way of choosing that is tried.
    defined: list[Column]
    rough: bool
    reached: set[str]  # The ops that run on some input.

    @property
    def inputs(self) -> Rows:
        lanes = [lane.tolist() for lane in self.arguments]
        rows = ([lane[row] for lane in lanes] for row in range(len(self.defined[0])))
        return list(map(self.call.packed, rows))

    def without(self, rows: Column | bool) -> "Prediction":
        kept = np.broadcast_to(np.logical_not(rows), self.defined[0].shape)
        arguments, defined, *allowed = (
            [lane[kept] for lane in lanes]
            for lanes in (self.arguments, self.defined, *self.allowed)
        )
        return replace(self, arguments=arguments, defined=defined, allowed=allowed)

    def compare(self, outputs: Rows, slack: float) -> tuple[int, str]:
        """How many lanes were compared, and the first difference. `slack` widens the tolerance."""
        compared, outputs = 0, list(map(self.call.unpacked, outputs))
        if odd := [row for row, lanes in enumerate(outputs) if len(lanes) != len(self.results)]:
            return 0, f"the run for ({self._arguments_at(odd[0])}) has other sizes, or overruns"
        for number, (lane, type) in enumerate(zip(self.results, self.result_types, strict=True)):
            width = lane.bits.width
            actual = column([row[number] for row in outputs], width)
            options = [each[number] for each in self.allowed]
            matches = (self._matches(option, actual, type, slack) for option in options)
            counted = self.defined[number]
            wrong = counted & ~np.logical_or.reduce(list(matches))
            if wrong.any():
                row = int(wrong.argmax())
                ours, theirs = (_shown(x[row], width, type) for x in (options[0], actual))
                place = f"lane {number} for ({self._arguments_at(row)})"
                return compared, f"{place} is {theirs}, not {ours} ({wrong.sum()} inputs differ)"
            compared += int(counted.sum())
        return compared, ""

    def _matches(self, ours: Column, theirs: Column, type: Type, slack: float) -> Column:
        if not isinstance(type, FloatType):
            return np.asarray(ours == theirs, bool)
        with np.errstate(all="ignore"):
            a, b = decode(ours, type), decode(theirs, type)
            same = (ours == theirs) | np.isnan(a) & np.isnan(b)
            margin = (
                max(slack, 2.0 ** (4 - type.fraction)) if slack else TOLERANCE[type] * self.rough
            )
            return same | np.isclose(a, b, margin, margin) if margin else same

    def _arguments_at(self, row: int) -> str:
        pairs = zip(self.arguments, self.argument_types, strict=True)
        return ", ".join(
            _shown(x[row], width_of(type, self.call.index_width), type) for x, type in pairs
        )


def _shown(bits: int, width: int, type: Type) -> str:
    return show(int(bits), width, type)["value"]


def predict(placed: Placed, table: OpTable[OpDef], index_width: int, rows: int) -> Prediction:
    """Raises `Unsupported`, also for a signature whose lanes cannot be listed."""
    call = Call(placed, table, index_width, _ASSUMED)
    m, samples = call.machine, call.samples()
    events = (*m.record.undefined_behaviour, *m.record.cut_off)
    excluded = any_of([*(event.condition for event in events), *m.licences.doubts()])
    kept = np.flatnonzero(evaluate([excluded], samples)[0] == 0)
    kept = call.with_usual_sizes(kept, samples)
    rows = min(rows, _ROWS_WITH_BUFFERS) if call.buffers else rows
    kept = kept[np.sort(np.random.default_rng(ROWS).permutation(len(kept))[:rows])]
    if not len(kept):
        raise Unsupported("a program that is undefined on every sample")
    inputs = {variable: values[kept] for variable, values in samples.items()}
    given, results = call.given(), call.results(inputs)

    def columns(roots: list[Term], chosen: Columns) -> list[Column]:
        return [each[: len(kept)] for each in evaluate(roots, {**inputs, **chosen})]

    bits = [lane.bits for _, lane in results]
    # All NaNs are equal.
    choices = [c for c in m.choices.guesses if "nan:" not in c.params[0]]
    allowed = [columns(bits, chosen) for chosen in _ways_to_choose(choices, len(kept))]
    poison = columns([lane.poison for _, lane in results], {})
    defined = [(p == 0) & (not x.undefined) for p, (_, x) in zip(poison, results, strict=True)]
    for chosen in _ways_to_choose(list(m.record.undefined_from), len(kept))[1:]:
        changed = zip(defined, allowed[0], columns(bits, chosen), strict=True)
        defined = [counted & (a == b) for counted, a, b in changed]
    reached = evaluate([any_of(x) for x in call.reached.values()], inputs)
    return Prediction(
        call,
        [type for type, _ in given],
        columns([lane.bits for _, lane in given], {}),
        [type for type, _ in results],
        tuple(lane for _, lane in results),
        allowed,
        defined,
        bool(m.licences) or any(map(is_inexact, walk(bits))),
        {name for name, rows in zip(call.reached, reached, strict=True) if rows.any()},
    )


def _ways_to_choose(choices: list[Term], rows: int) -> list[Columns]:
    """All zeros, all ones, and random ones. A lane depends on few choices, so these cover it."""
    if not choices:
        return [{}]
    tosses = np.random.default_rng(ROWS).integers(0, 2, (30, len(choices))).tolist()
    ways = dict.fromkeys(map(tuple, [[0] * len(choices), [1] * len(choices), *tosses]))
    return [
        {
            c: column([-bit % 2**c.width] * rows, c.width)
            for c, bit in zip(choices, way, strict=True)
        }
        for way in ways
    ]
