"""Loops, unrolled. A run that would go on past the bound is cut off, and `Record` says where.

Only a trip after which some inputs have left the loop counts towards the bound, so a constant
count unrolls in full.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

from verify.ir.errors import Unsupported
from verify.semantics import induction
from verify.semantics.budget import allow_deep_recursion
from verify.semantics.control import Flow, PathEnded, Values, fork, join
from verify.semantics.lanes import Lane
from verify.semantics.machine import Machine
from verify.semantics.paths import Route
from verify.semantics.ranges import bounds
from verify.semantics.state import State
from verify.semantics.tensors import Tensor
from verify.terms.term import FALSE, TRUE, Term, all_of

_FEW_TRIPS = 64
ENDLESS = "a loop that never ends"
PAST_BOUND = "a loop that goes on past the bound"


class TooManyTrips(Unsupported):
    """The bound is too high for so many loops."""


class Trips:
    """Counts the trips of one loop. A `long` one is known to pass the bound's `longest`."""

    def __init__(self, m: Machine, *, long: bool = False) -> None:
        self.m, self.op, self.outside, self.long = m, m.op, m.trips, long
        self.bound = bound = m.setup.bound
        self.guide = bound.guide if bound.guide and bound.guide.alone else None
        self.count = self.uncertain = 0
        self.route: Route | None = None
        self.earlier: tuple[Values, State] | None = None

    def start(self, carried: Values) -> bool:
        """Begin a trip in the machine's state, unless the run is cut off here."""
        m = self.m
        m.op = self.op
        if self.count and (self.long or self.guide or m.state.route is not self.route):
            self.uncertain += 1
            m.record.uncertain_trips += 1
        m.record.trips += 1
        if m.record.trips > 4 * self.bound.longest:
            raise Unsupported(f"over {4 * self.bound.longest:,} trips in all")
        if m.record.uncertain_trips > self.bound.in_all:
            raise TooManyTrips(f"over {self.bound.in_all:,} trips that depend on the inputs")
        if why := self._reason_to_stop(carried):
            m.cut_off(why)
            return False
        m.trips, self.route = (*self.outside, self.count), m.state.route
        self.count += 1
        if self.count == _FEW_TRIPS and any(isinstance(value, Tensor) for value in carried):
            allow_deep_recursion()  # An element is looked for in each trip's tensor in turn.
        return True

    def _reason_to_stop(self, carried: Values) -> str:
        if (repeats := self._repeats(carried)) is not FALSE:
            if not self.m.is_source:
                self.m.undefined_if(repeats, ENDLESS)
            return ENDLESS
        if self.count & self.count - 1 == 0:
            self.earlier = carried, self.m.state.copy()
        if self.uncertain > self.bound.trips:
            return self.bound.too_long if self.long else PAST_BOUND
        return self.bound.too_long if self.count > self.bound.longest else ""

    def _repeats(self, carried: Values) -> Term:
        """Where the state is an earlier one, if that is so on every input or on the guide's.

        As in Brent's algorithm, the earlier one is that of the last power of two.
        """
        if not self.earlier:
            return FALSE
        (values, state), guide = self.earlier, self.guide
        if guide:
            same = all_of(map(_same, carried, values))
            same &= self.m.state.same_as(state) if guide.holds(same) else FALSE
            return same if guide.holds(same) else FALSE
        return TRUE if carried == values and self.m.state.same_as(state) is TRUE else FALSE

    def end(self) -> None:
        self.m.op, self.m.trips = self.op, self.outside


def _same(a: Any, b: Any) -> Term:
    if a is b or type(a) is not tuple:
        return TRUE if a is b else FALSE
    return all_of(
        x.bits.eq(y.bits) & x.poison.eq(y.poison) if x.undefined == y.undefined else FALSE
        for x, y in zip(a, b, strict=True)
    )


def loop(
    m: Machine,
    carried: Sequence[Any],
    test: Callable[[Values], tuple[Term, Values]],
    body: Callable[[Values], Values],
    *,
    long: bool = False,
) -> Values:
    """`test` says whether to go on, and gives the values for `body`, or else for the results."""
    trips, exits, values = Trips(m, long=long), [], list(carried)
    with suppress(PathEnded):
        while trips.start(values):
            condition, values = test(values)
            inside, outside = fork(m, condition)
            if outside:
                exits.append(Flow(outside, values))
            if not inside:
                break
            m.state = inside
            values = body(values)
        else:
            exits.append(Flow(m.state, None))
    trips.end()
    return join(m, exits)


def counted(
    m: Machine,
    lower: Term,
    upper: Term,
    step: Term,
    carried: Sequence[Any],
    body: Callable[..., Values],
    *,
    signed: bool = True,
) -> Values:
    """`carried = body(counter, *carried)`, for each counter from `lower` up to before `upper`.

    One trip may stand for all, so a trip hands on nothing but memory and what is carried.
    """
    less = Term.slt if signed else Term.ult
    m.undefined_if(~less(step.like(0), step), "a step below 1")
    if induction.is_summarised(m, lower, upper, step, signed=signed):
        return induction.summarised(m, (lower, upper, step), carried, body, signed=signed)

    def test(values: Values) -> tuple[Term, Values]:
        return less(values[0][0].bits, upper), values

    def trip(values: Values) -> Values:
        counter = values[0][0].bits
        results = body(*values)
        if step.value != 1:  # A counter below its bound has room for one more.
            m.undefined_if(less(counter + step, counter), "a loop's counter overflows")
        return [(Lane(counter + step),), *results]

    least = bounds(upper, signed).low - bounds(lower, signed).high
    long = least > m.setup.bound.longest * max(bounds(step, signed).high, 1)
    return loop(m, [(Lane(lower),), *carried], test, trip, long=long)[1:]


def nest(
    m: Machine,
    ranges: Sequence[tuple[Term, Term, Term]],
    carried: Sequence[Any],
    body: Callable[..., Values],
) -> Values:
    """`carried = body(*counters, *carried)`, with a loop for each lower bound, upper and step."""
    for _, _, step in ranges[1:]:  # Even if an outer loop makes no trip.
        m.undefined_if(step.slt(1), "a step below 1")

    def level(counters: Values, values: Sequence[Any]) -> Values:
        if len(counters) == len(ranges):
            return body(*counters, *values)
        lower, upper, step = ranges[len(counters)]
        return counted(m, lower, upper, step, values, lambda i, *rest: level([*counters, i], rest))

    return level([], carried)
