"""What the meaning of an op with regions or successors is made of: branches and joins.

`m.run(region, *arguments)` gives what a region yields. `loops` has the loops.
"""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from verify.ir.errors import Unsupported
from verify.ir.program import Region
from verify.semantics.lanes import Lanes
from verify.semantics.machine import Machine
from verify.semantics.paths import meet
from verify.semantics.ranges import settled
from verify.semantics.state import State
from verify.semantics.tensors import Tensor
from verify.terms.term import TRUE, Term, ite

Values = list[Any]
Arm = Region | Callable[[], Values]


class PathEnded(Exception):
    """Nothing comes out of this code: it returned, was unreachable, or was cut off."""


class Flow(NamedTuple):
    """A state on its way to a join. One without values was cut off, and lends only its route."""

    state: State
    values: Values | None


class Jump(NamedTuple):
    """What a branch op gives: the successor of the first case that holds, or else the default."""

    cases: Sequence[tuple[Term, int]] = ()
    default: int = 0


class Yield(NamedTuple):
    """What an op gives to leave its region. Any other terminator returns its operands."""

    values: Values


def yield_(m: Machine, *operands: Any) -> Yield:
    return Yield(list(operands))


def deciding(m: Machine, scalar: Lanes) -> Term:
    """The bits of a value that decides where control goes."""
    [lane] = map(m.use, scalar)
    m.undefined_if(lane.poison, "a branch on poison")
    return lane.bits


def fork(m: Machine, condition: Term) -> tuple[State | None, State | None]:
    """The state where a condition holds, and where it does not. None if no input gets there."""
    condition = settled(condition)
    if guide := m.setup.bound.guide:
        condition = guide.decided(condition)
    if condition.value is None:
        return m.state.split(condition)
    return (m.state, None) if condition is TRUE else (None, m.state)


def branch(m: Machine, condition: Term, then: Arm, otherwise: Arm) -> Values:
    """Each arm counts only where it is taken. A region without blocks does nothing."""
    return switch(m, [(condition, then)], otherwise)


def switch(m: Machine, cases: Sequence[tuple[Term, Arm]], default: Arm) -> Values:
    """Run the arm of the first condition that holds, or else the default."""
    op, flows = m.op, []
    for state, arm in arms(m, cases, default):
        m.state = state
        try:
            values = arm() if callable(arm) else m.run(arm) if arm.blocks else []
        except PathEnded:
            continue
        finally:
            m.op = op
        flows.append(Flow(m.state, values))
    return join(m, flows)


def arms(m: Machine, cases: Sequence[tuple[Term, Any]], default: Any) -> list[tuple[State, Any]]:
    """Those that some input may take, each with its state."""
    taken = []
    for condition, arm in cases:
        then, otherwise = fork(m, condition)
        if then:
            taken.append((then, arm))
        if not otherwise:
            return taken
        m.state = otherwise
    return [*taken, (m.state, default)]


def join(m: Machine, flows: Sequence[Flow]) -> Values:
    """Go on from all of the flows at once. Raises `PathEnded` if there is none."""
    if len(flows) == 1 and flows[0].values is not None:
        m.state = flows[0].state
        return flows[0].values

    def choose(condition: Term, a: Flow, b: Flow) -> Flow:
        if a.values is None or b.values is None:
            return b if a.values is None else a
        values = [merge(m, condition, *pair) for pair in zip(a.values, b.values, strict=True)]
        return Flow(a.state.joined(condition, b.state), values)

    if all(flow.values is None for flow in flows):
        raise PathEnded
    route, (m.state, values) = meet(((flow.state.route, flow) for flow in flows), choose)
    m.state.route = route
    assert values is not None
    return values


def merge(m: Machine, condition: Term, then: Any, otherwise: Any) -> Any:
    """A value of any kind: one where the condition holds, and else the other."""
    if then is otherwise:
        return then
    if type(then) is tuple:
        return m.merge(condition, then, otherwise)
    if isinstance(then, Tensor):
        sizes = tuple(ite(condition, *x) for x in zip(then.sizes, otherwise.sizes, strict=True))
        return Tensor.of(sizes, lambda i: m.merge(condition, then.at(i), otherwise.at(i)))
    return then.merged(condition, otherwise)


def deferred(m: Machine, region: Region) -> Callable[..., Values]:
    """A region to run later, as for a lazy tensor's element. It sees everything as it is now."""
    now = m.interpreter, m.op, m.trips, dict(m.values), m.state.copy()

    def run(*arguments: Any) -> Values:
        later = m.interpreter, m.op, m.trips, m.values, m.state
        m.interpreter, m.op, m.trips, values, state = now
        m.values, m.state = dict(values), state.copy()
        try:
            return m.run(region, *arguments)
        except PathEnded:
            raise Unsupported(f"{now[1].name} whose region does not end") from None
        finally:
            m.interpreter, m.op, m.trips, m.values, m.state = later

    return run
