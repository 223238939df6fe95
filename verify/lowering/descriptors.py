"""What a memref is lowered to: a pointer, and a layout that exists only while lowering."""

from __future__ import annotations

from collections.abc import Sequence

from verify.ir.program import Value
from verify.ir.types import DYNAMIC, ArrayType, MemRefType, PointerType, StructType
from verify.lowering.builder import Builder
from verify.lowering.environment import Declined
from verify.lowering.numbers import Number, add, as_value, known, multiply
from verify.lowering.storage import Storage
from verify.records import frozen


@frozen(eq=False, kw_only=True)
class Descriptor(Value):
    """Its `type` is the source's. `pointer` is the start of the allocation."""

    pointer: Value
    storage: Storage
    offset: Number
    sizes: tuple[Number, ...]
    strides: tuple[Number, ...]
    is_argument: bool = False

    @staticmethod
    def of(type: MemRefType, pointer: Value, storage: Storage, *, is_argument: bool) -> Descriptor:
        return Descriptor(
            type,
            pointer=pointer,
            storage=storage,
            offset=type.offset,
            sizes=type.shape,
            strides=type.strides,
            is_argument=is_argument,
        )

    def size(self, axis: int) -> Number:
        if self.sizes[axis] == DYNAMIC:
            raise Declined(f"a pointer does not carry the size of {self.type}")
        return self.sizes[axis]

    def position(self, emit: Builder, index: Sequence[Number]) -> Number:
        """The number of an element in the allocation."""
        position = self.offset
        for coordinate, stride in zip(index, self.strides, strict=True):
            position = add(emit, position, multiply(emit, known(emit, coordinate), stride))
        return position

    def cell(self, emit: Builder, number: Number) -> Value:
        """A pointer to it."""
        assert isinstance(self.pointer.type, PointerType)
        pointee = self.pointer.type.element
        path = [0, number] if isinstance(pointee, StructType) else [number]
        name = "AccessChain" if isinstance(pointee, StructType | ArrayType) else "PtrAccessChain"
        operands = [self.pointer, *(as_value(emit, step) for step in path)]
        return emit.create(name, operands, PointerType(self.storage.cell, self.storage.space))
