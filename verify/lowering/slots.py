"""Loading, storing and updating the elements of a memref, whether or not they are packed."""

from collections.abc import Callable, Sequence

from verify.ir.program import Value
from verify.ir.types import I1, I32, FloatType, IntType, MemRefType, Type
from verify.lowering import halves
from verify.lowering.builder import Builder
from verify.lowering.descriptors import Descriptor
from verify.lowering.environment import Declined
from verify.lowering.numbers import Number, as_value, divided, multiply, scaled
from verify.lowering.storage import WORKGROUP, Storage
from verify.lowering.structure import Values, loop
from verify.lowering.type_converter import width_of
from verify.records import frozen

_RELAXED = "None"
_ORDERED_MEMORY = {"StorageBuffer": "UniformMemory"}


def _in_cell(emit: Builder, value: Value, storage: Storage) -> Value:
    """A value of the source type, as a cell or as the low bits of one."""
    cell = storage.cell
    if value.type == cell:
        return value
    if isinstance(cell, FloatType):
        return emit.op("FConvert", value, to=cell)
    if isinstance(storage.source, FloatType) and storage.source.width < I32.width:
        return halves.to_bits(emit, value, storage.source)
    if value.type == I1:
        value = emit.unsigned(value, I1)
    if width_of(value.type) != width_of(cell):
        return emit.op("UConvert", value, to=cell)
    return value if value.type == cell else emit.op("Bitcast", value, to=cell)


def _from_cell(emit: Builder, bits: Value, source: Type) -> Value:
    """The inverse of `_in_cell`."""
    carrier = emit.type(source)
    if bits.type == carrier:
        return bits
    if isinstance(bits.type, FloatType):
        return emit.op("FConvert", bits, to=carrier)
    if isinstance(source, FloatType):
        is_half = source.width < I32.width
        return (
            halves.from_bits(emit, bits, source) if is_half else emit.op("Bitcast", bits, to=source)
        )
    if source == I1 and bits.type != I32:  # A target may store bytes, and not compute on them.
        bits = emit.op("UConvert", bits, to=I32)
    return emit.resize(bits, source)


@frozen
class SlotPointer:
    """One slot: the bits from `shift` on, in the cell that `pointer` points to."""

    emit: Builder
    storage: Storage
    pointer: Value
    shift: Number

    def load(self) -> Value:
        return self._taken_from(self._whole())

    def store(self, value: Value) -> None:
        """Another invocation may store to the rest of a packed cell at the same time."""
        if self.storage.packed == 1:
            self.emit.create("Store", (self.pointer, self._placed(value)))
        elif self.storage.is_private:
            raise Declined("a packed store needs atomics, which Function memory lacks")
        else:
            self.atomic("AtomicAnd", self._others(), semantics=_RELAXED)
            self.atomic("AtomicOr", self._placed(value), semantics=_RELAXED)

    def update(self, rule: Callable[[Value], Value]) -> Value:
        """Store `rule(old)` and give `old`, trying again while others change the cell between."""
        if self.storage.is_private:
            old = self.load()
            self.store(rule(old))
            return old

        def attempt(expected: Value) -> Values:
            new = self._placed(rule(self._taken_from(expected)))
            if self.storage.packed > 1:
                kept = self.emit.op("BitwiseAnd", expected, self._others())
                new = self.emit.op("BitwiseOr", kept, new)
            orders = {"equal_semantics": self.ordered, "unequal_semantics": _RELAXED}
            found = self.atomic("AtomicCompareExchange", new, expected, **orders)
            return [self.emit.op("INotEqual", found, expected), found]

        [replaced] = loop(self.emit, [self._whole()], attempt, lambda found: [found])
        return self._taken_from(replaced)

    def atomic(self, name: str, *operands: Value, **orders: str) -> Value:
        """An instruction on the whole cell."""
        cell = self.storage.cell
        if cell == IntType(64) and "Int64Atomics" not in self.emit.environment.capabilities:
            raise Declined("the target lacks Int64Atomics")
        scope = WORKGROUP if self.storage.space == WORKGROUP else "Device"
        return self.emit.create(name, (self.pointer, *operands), cell, memory_scope=scope, **orders)

    @property
    def ordered(self) -> str:
        """The memory semantics of an atomic of the source."""
        space = self.storage.space
        return f"AcquireRelease|{_ORDERED_MEMORY.get(space, f'{space}Memory')}"

    @property
    def _mask(self) -> int:
        return (1 << self.storage.slot_width) - 1

    def _whole(self) -> Value:
        return self.emit.create("Load", [self.pointer], self.storage.cell)

    def _taken_from(self, cell: Value) -> Value:
        if self.storage.packed > 1:
            lowered = self.emit.op("ShiftRightLogical", cell, self.shift)
            cell = self.emit.op("BitwiseAnd", lowered, self._mask)
        return _from_cell(self.emit, cell, self.storage.source)

    def _placed(self, value: Value) -> Value:
        """A cell with the value in this slot, and zeros in the others."""
        bits = _in_cell(self.emit, value, self.storage)
        if self.storage.packed == 1:
            return bits
        masked = self.emit.op("BitwiseAnd", bits, self._mask)
        return self.emit.op("ShiftLeftLogical", masked, self.shift)

    def _others(self) -> Value:
        mask = self.emit.op("ShiftLeftLogical", self._mask, as_value(self.emit, self.shift))
        return self.emit.op("Not", mask)


def slots_of(emit: Builder, buffer: Descriptor, index: Sequence[Number]) -> list[SlotPointer]:
    """The slots of one element."""
    storage, position, found = buffer.storage, buffer.position(emit, index), []
    for number in range(storage.slots):
        cell, place = divided(emit, scaled(emit, position, storage.slots, number), storage.packed)
        shift = multiply(emit, place, storage.slot_width)
        found.append(SlotPointer(emit, storage, buffer.cell(emit, cell), shift))
    return found


def load(emit: Builder, buffer: Descriptor, index: Sequence[Number]) -> Value:
    assert isinstance(buffer.type, MemRefType)
    values = [slot.load() for slot in slots_of(emit, buffer, index)]
    return emit.gather(emit.type(buffer.type.element), values) if values[1:] else values[0]


def store(emit: Builder, value: Value, buffer: Descriptor, index: Sequence[Number]) -> None:
    values = emit.lanes(value) if buffer.storage.slots > 1 else [value]
    for slot, each in zip(slots_of(emit, buffer, index), values, strict=True):
        slot.store(each)
