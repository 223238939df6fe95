"""The allocations of a function and of its module, and what memory holds at first."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import count
from math import gcd, prod
from typing import Any

from verify.ir.errors import Unsupported
from verify.ir.program import Region
from verify.ir.types import (
    DYNAMIC,
    I1,
    I8,
    FloatType,
    IndexType,
    IntType,
    MemRefType,
    Type,
    nested_types,
)
from verify.semantics import storage
from verify.semantics.buffers import Buffer
from verify.semantics.exact import Exact, product
from verify.semantics.lanes import Lane, Lanes
from verify.semantics.machine import Machine
from verify.semantics.memory import Allocation, Contents, Initial, Lifetime
from verify.semantics.tensors import Index
from verify.semantics.views import View, index_constant, row_major
from verify.terms.term import TRUE, any_of, concat, const, ite, variable

MAX_ELEMENTS = 2**48
"""No machine has the memory for a longer buffer."""


def cell_type(m: Machine, type: Type) -> Type:
    """The scalar of which memory of a type is made. A mix of scalars counts as integers."""
    parts = dict.fromkeys(nested_types(type))
    first, *others = [x for x in parts if isinstance(x, IntType | FloatType | IndexType)] or [I8]
    if not others:
        return first
    return IntType(gcd(*(storage.size_of(m, scalar) for scalar in (first, *others))))


def arbitrary(m: Machine, name: str, scalar: Type, size: Exact) -> Initial:
    """Contents that are an input: a variable for each cell that is read."""
    unit, numbers = storage.size_of(m, scalar), count()

    def make(address: Exact, span: int) -> Lane:
        label = f"{name}.cell{next(numbers)}"
        if scalar != I1:
            return Lane(variable(label, unit, scalar if isinstance(scalar, FloatType) else None))
        # A boolean's byte is 0 or 1, but the padding after the last one is anything.
        high = const(0, unit - 1)
        if size.alignment % 32:
            wrapped = Exact.unsigned(address.bits(span))  # A wild read names a real cell too.
            high = ite(wrapped.below(size), high, variable(f"{label}.padding", unit - 1))
        return Lane(concat(high, variable(label, 1)))

    return Initial(unit, make)


def undefined(m: Machine, scalar: Type) -> Initial:
    """Contents that are a choice, as what SPIR-V has not written is."""
    unit, op = storage.size_of(m, scalar), m.op

    def make(address: Exact, span: int) -> Lane:
        if m.is_source and m.counters:  # Each trip would get to choose the cell for itself.
            raise Unsupported("unwritten memory that a summarised loop reads")
        bits = m.choose("unwritten", unit)
        m.record.undefined_from[bits] = op
        return Lane(bits)

    return Initial(unit, make)


def listed(m: Machine, lanes: Lanes, scalar: Type) -> Initial:
    """Contents that are known. A single lane fills them all."""
    slot = storage.slots(m, scalar)[0]
    cells = [(storage.stored(m, lane, slot),) for lane in lanes] or [(Lane(const(0, slot.width)),)]

    def make(address: Exact, span: int) -> Lane:
        return m.pick((address // slot.width).bits(len(cells).bit_length()), cells)[0]

    return Initial(slot.width, make, is_function=True)


def local(m: Machine, allocation: Allocation) -> Buffer:
    m.state.memory.contents[allocation] = Contents()
    return Buffer.of(allocation)


def allocate(m: Machine, type: MemRefType, sizes: Index, lifetime: Lifetime) -> View:
    """Unwritten. In a source, its elements must be few enough for an index to count them."""
    if DYNAMIC in (*(type.strides if type.layout else ()), type.offset):
        raise Unsupported(f"allocating {type}")
    m.undefined_if(any_of(size.is_negative for size in sizes), "a negative size")
    strides = tuple(map(Exact, type.strides)) if type.layout else row_major(sizes)
    extent, width = extent_of(type, sizes, strides, Exact(type.offset)), element_width(m, type)
    most = min(extent.range()[1], 1 << m.setup.index_width - 1)
    if m.is_source and extent.range()[1] > most:
        m.undefined_if(~extent.below(Exact(most + 1)), "more elements than an index can count")
    if m.is_source:
        limit_empty(m, sizes, (1 << m.setup.index_width - 1) - 1)
    # Poison in the unwritten part of a word would spoil the elements beside it.
    unwritten = undefined(m, cell_type(m, type)) if m.setup.packs else None
    buffer = local(m, Allocation(extent * width, lifetime, unwritten, most=most * width))
    view = View(buffer, type.element, width, sizes, strides, Exact(type.offset))
    return view.with_layout_checked()


def attribution(m: Machine, type: Type) -> View:
    """Workgroup or private memory that a kernel's signature asks for."""
    if not (isinstance(type, MemRefType) and type.is_static):
        raise Unsupported(f"an attribution of the type {type}")
    return allocate(m, type, tuple(index_constant(m, n) for n in type.shape), Lifetime.STACK)


@contextmanager
def stack_frame(m: Machine) -> Iterator[None]:
    """What is put on the stack inside it is freed at its end."""
    before = set(m.state.memory.contents)
    yield
    for allocation in [x for x in m.state.memory.contents if x not in before]:
        if allocation.lifetime == Lifetime.STACK:
            m.state.memory.free(allocation)


def run_scoped(m: Machine, region: Region, *arguments: Any) -> list[Any]:
    """The region of an op that is an `AutomaticAllocationScope`, such as one trip of a loop."""
    with stack_frame(m):
        return m.run(region, *arguments)


def element_width(m: Machine, type: MemRefType) -> int:
    if not (width := storage.size_of(m, type.element)):
        raise Unsupported(str(type))
    return width


def extent_of(type: MemRefType, sizes: Index, strides: Sequence[Exact], offset: Exact) -> Exact:
    """The elements from 0 to the highest that a layout reaches."""
    if not type.layout:
        return product(sizes)
    extent = offset + 1
    for size, stride in zip(sizes, strides, strict=True):
        extent += (Exact.of(size) - 1) * stride if stride.range()[1] > 0 else 0
    empty = any_of(size.eq(0) for size in sizes)
    if empty.value is not None:
        return Exact() if empty.value else extent
    width = max(extent.range()[1], 1).bit_length()
    return Exact.unsigned(ite(empty, const(0, width), extent.bits(width)))


def limit_empty(m: Machine, sizes: Index, most: int) -> None:
    """A size of 0 makes any buffer short, yet a compiler may multiply the other sizes."""
    highs = [max(Exact.of(size).range()[1], 1) for size in sizes]
    zeros = [size.eq(0) for size in sizes]
    spared = [high for high, zero in zip(highs, zeros, strict=True) if zero.value != 0]
    if not spared or prod(highs) // min(spared) <= most:
        return
    others = product(
        Exact.unsigned(Exact.of(ite(zero, size.like(1), size)).bits(high.bit_length()))
        for size, zero, high in zip(sizes, zeros, highs, strict=True)
    )
    too_large = ~others.below(Exact(most + 1))
    m.undefined_if(any_of(zeros) & too_large, "an empty buffer whose other sizes are too large")


def shared(
    m: Machine,
    name: str,
    size: Exact,
    scalar: Type,
    *,
    read_only: bool = False,
    initial: Initial | None = None,
) -> Allocation:
    """Memory outside the function that both sides know by a name, such as a global.

    Each side declares its own size and type, over the same bits. Those are arbitrary by default.
    """
    if name not in m.record.named:
        most, theirs = None, m.rival.record.named.get(name) if m.rival else None
        if theirs and theirs.scalar:
            initial, most = theirs.initial, 1 << theirs.span
            if size.range()[1] > most:
                raise Unsupported(f"{name} with another size in the target")
        initial = initial or arbitrary(m, name, scalar, size)
        m.record.named[name] = Allocation(size, Lifetime.GLOBAL, initial, read_only, most, scalar)
    return m.record.named[name]


def private(
    m: Machine, name: str, size: Exact, initial: Initial | None, *, read_only: bool = False
) -> Allocation:
    """A global that nobody observes: a constant, or workgroup memory."""
    return m.record.named.setdefault(name, Allocation(size, Lifetime.GLOBAL, initial, read_only))


def frozen(m: Machine, lanes: Lanes) -> Lanes:
    """With any bits in place of poison."""

    def freeze(lane: Lane) -> Lane:
        if lane.poison.value == 0:
            return lane
        bits = m.choose("unwritten", lane.bits.width)
        m.record.undefined_from[bits] = m.op
        return Lane(bits if lane.poison is TRUE else ite(lane.poison, bits, lane.bits))

    return tuple(map(freeze, lanes))
