"""What the ops of a kernel ask of its launch, and running more than one invocation."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import product
from math import prod

from verify.ir.attributes import Opaque
from verify.ir.errors import Unsupported
from verify.ir.program import Operation, Placed
from verify.ir.text.syntax import OpTable
from verify.ir.traits import Trait
from verify.ir.types import DYNAMIC
from verify.semantics.definition import OpDef
from verify.semantics.interpreter import Run
from verify.semantics.lanes import Lane, Lanes
from verify.semantics.launch import (
    ALONG_AXES,
    ID_WIDTH,
    MOVED_WORK,
    SIZE_OF,
    Axes,
    Invocation,
    Launch,
    axes,
)
from verify.semantics.machine import Machine
from verify.terms.term import FALSE, TRUE, Term, all_of, any_of, variable

MAX_INVOCATIONS = 1024
"""The most that are run one by one."""

_FORALL = "scf.forall"
BOUNDS = ("staticLowerBound", "staticUpperBound", "staticStep")


def launch_of(placed: Placed, table: OpTable[OpDef]) -> Launch | None:
    """None unless the function is a kernel."""
    found = [launch for describe in table.launches if (launch := describe(placed))]
    if found or any([Trait.KERNEL in function.traits for function in placed.with_callees()]):
        return Launch.merged(found)
    return None


def launches_of(
    source: Placed, target: Placed, table: OpTable[OpDef]
) -> tuple[Launch, Launch] | None:
    """None unless either is a kernel."""
    ours, theirs = launch_of(source, table), launch_of(target, table)
    if ours and ours.count and theirs and theirs.is_computed and not theirs.count:
        raise Unsupported("a count of workgroups that only the target computes")
    return (ours or Launch(), theirs or Launch()) if ours or theirs else None


def invocation_of(m: Machine) -> Invocation:
    if not m.invocation:
        raise Unsupported(f"{m.op.name} outside a launch")
    return m.invocation


def launch_id(m: Machine, name: str, axis: int = 0, upper_bound: int | None = None) -> Lanes:
    """An id or a size as an index, by the name of its op in the `gpu` dialect.

    `upper_bound` bounds the size that goes with it. A source counts on that. A target gives poison
    past it, since a compiler may hoist such an op.
    """
    invocation = invocation_of(m)
    bits = invocation.get(name, axis, m.setup.index_width)
    if upper_bound is None or upper_bound >> ID_WIDTH:
        return (Lane(bits),)
    if name == "global_id":
        exceeds = bits.uge(upper_bound)
    else:
        exceeds = invocation.peek(SIZE_OF.get(name, name), axis).ugt(upper_bound)
    m.undefined_if(exceeds if m.is_source else FALSE, "a launch past an upper bound")
    return (m.poison_if(FALSE if m.is_source else exceeds, Lane(bits)),)


def mapping_of(op: Operation) -> tuple[Opaque, ...]:
    """Which processors take the iterations of a forall on buffers."""
    mapping = op["mapping"] if op.name == _FORALL and not op.results else None
    if not (isinstance(mapping, tuple) and len(mapping) == len(op[BOUNDS[0]])):
        return ()
    return mapping if all(isinstance(x, Opaque) for x in mapping) else ()


def workgroup_loop(placed: Placed, mapping: str) -> Launch:
    """The launch that a kernel's one outermost forall with this attribute asks for."""
    loops = [op for op in placed.walk() if any(x.name == mapping for x in mapping_of(op))]
    if len(loops) != 1 or loops[0] not in placed.function.body.entry.ops:
        return Launch()
    trips = _static_trips(loops[0])
    count = axes([max(prod(trips), 1)]) if trips is not None else None
    return Launch(count=count, mapping=mapping)


def _static_trips(loop: Operation) -> list[int] | None:
    lower, upper, step = (loop[name] for name in BOUNDS)
    if DYNAMIC in (*lower, *upper, *step) or min(step) < 1:
        return None
    trips = [max(-((a - b) // c), 0) for a, b, c in zip(lower, upper, step, strict=True)]
    return trips if prod(trips) < 1 << ID_WIDTH - 1 else None


def own_iteration(
    m: Machine, ranges: Sequence[tuple[Term, Term, Term]]
) -> tuple[Term, list[Lanes]] | None:
    """Whether this workgroup has an iteration of the forall, and which. None if it runs all.

    Static iterations are numbered with x fastest, and go to the workgroups along x.
    """
    invocation, mapping = m.invocation, mapping_of(m.op)
    if not (invocation and mapping):
        return None
    if mapping[0].name != invocation.launch.mapping:
        invocation.asked.add(("forall " + mapping[0].name, 0))
        return None
    invocation.asked.add(("workgroup loop", 0))
    order = sorted(range(len(mapping)), key=lambda axis: mapping[axis].body or "")
    width, numbers = m.setup.index_width, {}
    if (trips := _static_trips(m.op)) is not None:
        if 0 in trips:
            return FALSE, []
        rest, exists = invocation.peek("block_id").zext(width), TRUE
        for axis in order[:-1]:
            numbers[axis], rest = rest.urem(trips[axis]), rest.udiv(trips[axis])
        numbers[order[-1]] = rest
    elif invocation.block:
        raise Unsupported(MOVED_WORK)
    else:
        m.undefined_if(any_of(step.slt(1) for _, _, step in ranges), "a step below 1")
        bits = (m.setup.narrow_index or width) - 1
        numbers = {x: variable(f"iteration.{n}", bits).zext(width) for n, x in enumerate(order)}
        exists = all_of(
            lower.slt(upper) & numbers[axis].ule((upper - lower - 1).udiv(step))
            for axis, (lower, upper, step) in enumerate(ranges)
        )
    return exists, [(Lane(low + numbers[n] * step),) for n, (low, _, step) in enumerate(ranges)]


def run_each(m: Machine, run: Callable[[], Run], *, blocks: bool, repeats: bool) -> Run:
    """Every invocation of one workgroup in turn, or with `blocks` of all workgroups.

    Invocations that cannot tell themselves apart do the same, which shows only if the kernel
    `repeats`, as one with atomics does. Else they run once, as does code that is not yet
    given out to them.
    """
    invocation = invocation_of(m)
    launch, runs = invocation.launch, list[Run]()

    def each(sizes: Axes | None, *ids: str) -> Iterator[Axes]:
        yield 0, 0, 0
        stands_for_all = launch.is_partial or launch.mapping or _in_order(invocation)
        if (repeats and not stands_for_all) or invocation.reads(*ids):
            if not sizes or prod(sizes) > MAX_INVOCATIONS:
                raise Unsupported(MOVED_WORK)
            yield from [place[::-1] for place in product(*map(range, sizes[::-1]))][1:]

    for block in each(launch.count, "block_id", "workgroup loop") if blocks else [None]:
        for thread in each(launch.size, "thread_id"):
            if len(runs) == MAX_INVOCATIONS:
                raise Unsupported(MOVED_WORK)
            invocation.thread, invocation.block = thread, block
            runs.append(run())
    sizes = {"block_dim": launch.size, "grid_dim": launch.count or not blocks}
    if any(invocation.reads(name) and not sizes[name] for name in ALONG_AXES[2:]):
        raise Unsupported(MOVED_WORK)
    return runs[-1]._replace(steps=[step for each in runs for step in each.steps])


def _in_order(invocation: Invocation) -> list[str]:
    """The mapped foralls of which it ran every iteration."""
    return [name for name, _ in invocation.asked if name.startswith("forall ")]


def require_one_spread(invocation: Invocation) -> None:
    """A forall that runs in order stands for all threads, so the kernel cannot be one thread's."""
    in_order = _in_order(invocation)
    spreads_threads = any("thread" in x or "warp" in x or "lane" in x for x in in_order)
    spreads_blocks = invocation.reads("workgroup loop") or (in_order and not spreads_threads)
    if (spreads_threads and invocation.reads("thread_id", "lane_id", "subgroup_id")) or (
        spreads_blocks and invocation.reads("block_id", "grid_dim")
    ):
        raise Unsupported("a mapped scf.forall beside the ids that it stands for")


def shared_launch(own: Launch, other: Launch) -> Launch:
    """What one side leaves open is as the other says."""
    return replace(Launch.merged([replace(own, is_promise=False), other]), mapping=own.mapping)
