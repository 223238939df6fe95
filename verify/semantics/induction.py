"""A long loop as one arbitrary trip, for a proof by induction that both sides keep in step.

Before the loop and after the trip, a run notes a checkpoint. The trip, and the code after the
loop, start from arbitrary values and memory, which the two sides share. Such a run stands for a
real one only if the target agrees with the source at every checkpoint.
"""

from collections.abc import Callable, Hashable, Sequence
from itertools import count
from typing import Any

from verify.ir.errors import Unsupported
from verify.semantics.checkpoints import Checkpoint, LongLoops
from verify.semantics.control import PathEnded, Values
from verify.semantics.exact import Exact
from verify.semantics.lanes import Lane, Lanes
from verify.semantics.machine import Machine
from verify.semantics.memory import Allocation, Contents, Initial
from verify.semantics.ranges import bounds
from verify.semantics.storage import BYTE
from verify.semantics.tensors import Tensor
from verify.semantics.writes import Fill, layers
from verify.terms.term import TRUE, Term, variable, variables

FEW_TRIPS = 16
"""So many are unrolled, since compilers do that too."""

_PREFIX = "loop"  # Of the variables that a summary makes up.


class LongLoop(Exception):
    """A run that was to stop at one has met it."""


class OutOfStep(Unsupported):
    """Induction does not apply."""


def is_summarised(m: Machine, lower: Term, upper: Term, step: Term, *, signed: bool) -> bool:
    """Raises `LongLoop`."""
    if m.setup.long_loops == LongLoops.UNROLL:
        return False
    most = bounds(upper, signed).high - bounds(lower, signed).low
    if most <= FEW_TRIPS * max(bounds(step, signed).low, 1):
        return False
    if m.setup.long_loops == LongLoops.STOP:
        raise LongLoop
    return True


def summarised(
    m: Machine,
    limits: tuple[Term, Term, Term],
    carried: Sequence[Any],
    body: Callable[..., Values],
    *,
    signed: bool,
) -> Values:
    """As `loops.counted`, for a step above 0."""
    name, watched = f"{_PREFIX}{len(m.record.checkpoints)}", writable(m)
    step = limits[2]
    control = tuple(map(Lane, (*limits, TRUE if signed else ~TRUE)))
    note_checkpoint(m, watched, [control, *carried])
    counter, exists = _any_counter(m, name, *limits, signed=signed)
    before, around = m.state, m.counters
    m.state, m.counters = before.split(exists)[0], (*around, counter)
    given = _forget(m, f"{name}.trip", watched, carried)
    start, chosen = m.state.copy(), m.choices.count
    sees_a_tensor = any(isinstance(value, Tensor) for value in m.values.values())
    if step.value != 1:
        less = Term.slt if signed else Term.ult
        m.undefined_if(less(counter + step, counter), "a loop's counter overflows")
    try:
        results = body((Lane(counter),), *given)
    except PathEnded:
        raise OutOfStep from None
    for allocation, now in m.state.memory.contents.items():
        is_own = allocation.is_local and allocation not in start.memory.contents
        earlier = start.memory[allocation]
        is_unseen = now.log is not earlier.log and allocation not in watched.values()
        if not is_own and (is_unseen or now.live is not earlier.live):
            raise OutOfStep
    if m.state.path is not start.path:
        raise OutOfStep
    # An element is chosen when it is first read, and that one choice must serve every trip.
    if m.is_source and sees_a_tensor and m.choices.count > chosen:
        raise OutOfStep
    note_checkpoint(m, watched, results)
    m.state, m.counters = before, around
    return _forget(m, f"{name}.end", watched, carried)


def varying(m: Machine, terms: Sequence[Term]) -> set[Term]:
    """The variables that stand for a trip, or for what trips have computed. The rest are inputs."""
    written = {store.allocation for store in m.record.stores}
    unwritten = [f".{name}:" for name, each in m.record.named.items() if each not in written]
    made_up = (x for x in variables(*terms) if x.params[0].startswith(_PREFIX))
    return {x for x in made_up if not any(name in x.params[0] for name in unwritten)}


def writable(m: Machine) -> dict[Hashable, Allocation]:
    """What both sides know by a name, and the side's own memory in the order of first writes."""
    found: dict[Hashable, Allocation] = {
        name: each for name, each in m.record.named.items() if each.scalar and not each.read_only
    }
    written = dict.fromkeys(store.allocation for store in m.record.stores)
    own = (x for x in written if x in m.state.memory.contents and x not in found.values())
    found.update(enumerate(x for x in own if m.state.memory[x].live is TRUE))
    return found


def note_checkpoint(m: Machine, watched: dict[Hashable, Allocation], values: Values) -> None:
    if any(type(value) is not tuple for value in values):
        raise OutOfStep
    memory = {key: (each, m.state.memory[each].log) for key, each in watched.items()}
    for allocation, log in memory.values():
        # A kind of its own holds more than bits, and a part of a byte has its own poison.
        if type(allocation) is not Allocation or any(x.unit % BYTE for x in layers(log)):
            raise OutOfStep
    lanes = tuple(lane for value in values for lane in value)
    if any(lane.undefined for lane in lanes):
        raise OutOfStep
    m.record.checkpoints.append(Checkpoint(m.state.path, lanes, memory))


def _any_counter(
    m: Machine, name: str, lower: Term, upper: Term, step: Term, *, signed: bool
) -> tuple[Term, Term]:
    """It may be any value that the loop's counter takes, where the condition holds."""
    less = Term.slt if signed else Term.ult
    (low, high), (least, most) = bounds(lower, signed), bounds(upper, signed)
    if step.value and low == high and least == most:
        trips = -((low - most) // step.value)
        number = variable(f"{name}.counter", trips.bit_length()).urem(trips)
        counter, exists = lower + number.zext(lower.width) * step, TRUE
    else:
        counter = variable(f"{name}.counter", lower.width)
        exists = ~less(counter, lower) & less(counter, upper)
    is_last = exists & (upper - counter).ule(step)
    m.record.last_trips.append(~less(lower, upper) | is_last)
    return counter, exists


def _forget(
    m: Machine, name: str, watched: dict[Hashable, Allocation], carried: Sequence[Lanes]
) -> Values:
    """Makes the memory arbitrary, and gives arbitrary values in place of those carried."""
    shared = (m.rival or m).record.forgotten
    for key, allocation in watched.items():
        label = f"{name}.{key}:{allocation.span}"
        initial = shared.setdefault(label, _arbitrary_bytes(label))
        log = Fill(BYTE, TRUE, _covering(m, initial, allocation.span), (), (), None)
        m.state.memory.contents[allocation] = Contents(log, m.state.memory[allocation].live)
    numbers = count()
    return [
        tuple(_arbitrary(f"{name}.value{next(numbers)}", lane.bits.width) for lane in value)
        for value in carried
    ]


def _arbitrary(label: str, width: int) -> Lane:
    return Lane(variable(label, width), variable(f"{label}.poison", 1))


def _arbitrary_bytes(label: str) -> Initial:
    numbers = count()
    return Initial(BYTE, lambda *_: _arbitrary(f"{label}.cell{next(numbers)}", BYTE))


def _covering(m: Machine, initial: Initial, span: int) -> Callable[[Exact], tuple[Term, Lane]]:
    budget = m.budget
    return lambda address: (TRUE, initial.at(address, span, budget))
