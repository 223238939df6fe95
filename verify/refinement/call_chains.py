"""Proving a function with many callees one callee at a time.

Each function of a long chain is checked, and each would run all the rest again. But where a
target's callee refines the source's on all arguments, poison included, it may take that one's
place. The two calls then give the same unknown results, and neither callee need run.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import astuple, dataclass, field
from graphlib import CycleError, TopologicalSorter
from operator import and_
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary, ref

from verify.ir.errors import Unsupported
from verify.ir.program import Function, Placed
from verify.ir.types import INDEX, FloatType, IndexType, IntType, Type, VectorType, lane_types
from verify.refinement.pair import Pair
from verify.semantics.budget import Budget, Exhausted
from verify.semantics.interpreter import interpret
from verify.semantics.lanes import Lane, Lanes
from verify.semantics.machine import Machine, Setup
from verify.solving.prover import OutOfTime, Prover
from verify.terms.term import FALSE, TRUE, Term, any_of, substitute, variable

_MANY = 16  # Functions. Fewer are quickly run whole.
_SECONDS_FOR_ONE = 1.0


@dataclass(frozen=True, eq=False)
class _Summary:
    """Of a source that its target refines."""

    is_always_defined: bool
    is_defined: bool  # On arguments without poison, as is the next.
    is_poison_free: bool


class _Lemma(NamedTuple):
    target: ref[Function]
    premises: tuple[Any, ...]  # In another module, the same names may mean other callees.
    summary: _Summary | None


_known: WeakKeyDictionary[Function, _Lemma] = WeakKeyDictionary()


def proved_by_parts(pair: Pair, prover: Prover, assumed: frozenset[str]) -> bool:
    """With the assumptions and without. If not, nothing is known: the pair must be run whole."""
    functions = {each.name: each for each in pair.source.with_callees()}
    if len(functions) < _MANY:
        return False
    targets = {each.name: each for each in pair.target.with_callees()}
    targets[pair.source.function.name] = pair.target.function
    try:
        order = list(TopologicalSorter({x: f.callees for x, f in functions.items()}).static_order())
    except CycleError:
        return False
    summaries: dict[str, _Summary] = {}
    for name in order:
        source, target = functions[name], targets.get(name)
        if not target or not all(callee in source.callees for callee in target.callees):
            return False
        premises = pair.table, pair.index_width, assumed, *map(summaries.get, source.callees)
        known = _known.get(source)
        if not known or known.target() is not target or known.premises != premises:
            briefly = Prover(min(prover.time_left, _SECONDS_FOR_ONE), prover.names)
            known = _Lemma(ref(target), premises, None)
            with suppress(Unsupported, Exhausted, OutOfTime):
                summary = _summary(pair, source, target, summaries, briefly, assumed)
                known = known._replace(summary=summary)
            _known[source] = known
        if not known.summary:
            return False
        summaries[name] = known.summary
    return summaries[pair.source.function.name].is_defined


def _summary(
    pair: Pair,
    source: Function,
    target: Function,
    callees: Mapping[str, _Summary],
    prover: Prover,
    assumed: frozenset[str],
) -> _Summary | None:
    """An assumption can make a source more defined, so a proof without it is not one with it."""
    if _signature(source, pair.index_width) != _signature(target, pair.index_width):
        return None
    setup, budget = Setup(pair.index_width, assumed), Budget.of(_SECONDS_FOR_ONE)
    right = _Shallow(setup, None, budget, callees=callees)
    left = _Shallow(setup, right, budget, callees=callees, numbers=right.numbers)
    arguments = [_arbitrary(left, f"arg{n}", x.type, TRUE) for n, x in enumerate(source.arguments)]
    theirs = _results(Placed(target, pair.target.modules), right, arguments, pair)
    ours = _results(Placed(source, pair.source.modules), left, arguments, pair)
    undefined = _undefined(left)
    wrong = any_of(
        ~a.poison & (b.poison | a.bits.ne(b.bits))
        for a, b in zip(ours, theirs, strict=True)
        if a != b
    )
    if right.licences or prover.find(~undefined & (_undefined(right) | wrong)) is not None:
        return None
    without_poison = {lane.poison: FALSE for lanes in arguments for lane in lanes}

    def never(condition: Term) -> bool:
        return prover.find(substitute(condition, without_poison)) is None

    poison = any_of(lane.poison for lane in ours)
    summary = _Summary(prover.find(undefined) is None, never(undefined), never(poison))
    if not (left.record.consulted or right.record.consulted):
        return summary
    strict = _summary(pair, source, target, callees, prover, frozenset())
    return _Summary(*map(and_, astuple(summary), astuple(strict))) if strict else None


def _signature(function: Function, index_width: int) -> list[list[Any]]:
    """Its scalars, if it takes and gives only numbers and vectors of them."""

    def scalars(type: Type) -> list[Type]:
        if not isinstance(type, IntType | IndexType | FloatType | VectorType):
            raise Unsupported(str(type))
        return [IntType(index_width) if x == INDEX else x for x in lane_types(type)]

    sides = [x.type for x in function.arguments], function.result_types
    return [list(map(scalars, side)) for side in sides]


def _results(placed: Placed, m: Machine, arguments: Sequence[Lanes], pair: Pair) -> list[Lane]:
    results = interpret(placed, arguments, m, pair.table).results
    if m.record.cut_off or m.record.named:
        raise Unsupported("a callee that may go on, or has a global")
    return _settled(results)


def _settled(values: Sequence[Lanes]) -> list[Lane]:
    lanes = [lane for value in values for lane in value]
    if any(lane.undefined for lane in lanes):
        raise Unsupported("an undefined value across a call")
    return lanes


def _undefined(m: Machine) -> Term:
    return any_of(event.condition for event in m.record.undefined_behaviour)


def _arbitrary(m: Machine, name: str, type: Type, may_be_poison: Term) -> Lanes:
    return tuple(
        Lane(variable(f"{name}.{n}", m.width(x)), may_be_poison & variable(f"{name}.poison{n}", 1))
        for n, x in enumerate(lane_types(type))
    )


@dataclass(eq=False)
class _Shallow(Machine):
    """Its calls give unknowns, which the two sides share where their arguments are the same."""

    callees: Mapping[str, _Summary] = field(default_factory=dict)
    numbers: dict[Any, int] = field(default_factory=dict)
    _calls: Counter[Any] = field(default_factory=Counter)

    def call(self, name: str, arguments: Sequence[Any]) -> list[Any]:
        lanes, summary = _settled(arguments), self.callees[name]
        call = name, *lanes
        self._calls[call] += 1  # A callee with choices may answer differently each time.
        label = f"call{self.numbers.setdefault((call, self._calls[call]), len(self.numbers))}"
        poisoned = any_of(lane.poison for lane in lanes)
        may_fail = FALSE if summary.is_always_defined else poisoned if summary.is_defined else TRUE
        self.undefined_if(may_fail & variable(f"{label}.fails", 1), "a call that is undefined")
        may_be_poison = poisoned if summary.is_poison_free else TRUE
        results = enumerate(self.op.results)
        return [_arbitrary(self, f"{label}.{n}", x.type, may_be_poison) for n, x in results]
