"""How the elements of a memref lie in a SPIR-V array. One element of that array is a cell."""

from collections.abc import Collection
from dataclasses import replace

from verify.ir.types import (
    DYNAMIC,
    I1,
    I8,
    I32,
    ArrayType,
    FloatType,
    IntType,
    MemRefType,
    PointerType,
    RuntimeArrayType,
    StructType,
    Type,
    lane_count,
)
from verify.lowering.environment import Declined, Environment
from verify.lowering.type_converter import convert, is_legal, scalar_of, width_of
from verify.records import frozen

FUNCTION, WORKGROUP = "Function", "Workgroup"
_MAX_LENGTH = 2**31  # The indices of an AccessChain are signed.
_SPACES = {
    **dict.fromkeys(
        ("3", "#gpu.address_space<workgroup>", "#spirv.storage_class<Workgroup>"), WORKGROUP
    ),
    **dict.fromkeys(
        ("6", "#gpu.address_space<private>", "#spirv.storage_class<Function>"), FUNCTION
    ),
}


@frozen
class Storage:
    """An element takes `slots` slots, and a cell has `packed` of them. A slot holds a `source`."""

    space: str
    source: Type
    cell: Type
    slots: int = 1
    packed: int = 1

    @property
    def slot_width(self) -> int:
        return width_of(self.cell) // self.packed

    @property
    def is_private(self) -> bool:
        """Whether no other invocation can reach it. A shader may not use atomics there."""
        return self.space == FUNCTION


def space_of(type: MemRefType, environment: Environment) -> str:
    usual = "CrossWorkgroup" if environment.is_kernel else "StorageBuffer"
    space = type.space.partition(" : ")[0]
    if space in ("", "0", "#gpu.address_space<global>", f"#spirv.storage_class<{usual}>"):
        return usual
    if space not in _SPACES:
        raise Declined(f"no pattern for the memory space {space}")
    return _SPACES[space]


def _in_cells(space: str, element: Type, cell: Type, environment: Environment) -> Storage:
    """A cell for each scalar, or for each whole vector where an array can hold that."""
    whole = convert(element, environment)
    if scalar_of(whole) == cell and is_legal(ArrayType(1, whole), environment):
        return Storage(space, element, whole)
    return Storage(space, scalar_of(element), cell, lane_count(element))


def own_storage(element: Type, environment: Environment) -> Storage:
    """For a variable, whose layout nobody sees. A float is held as bits if that must round it."""
    scalar = scalar_of(element)
    carrier = scalar_of(convert(element, environment))
    rounds = isinstance(scalar, FloatType) and carrier != scalar
    return _in_cells(FUNCTION, element, I32 if rounds else carrier, environment)


def shared_storage(
    type: MemRefType, environment: Environment, exchanged: Collection[Type]
) -> Storage:
    """What the target cannot store as it is, or must exchange as an integer, goes into words."""
    space, scalar = space_of(type, environment), scalar_of(type.element)
    carrier = scalar_of(convert(type.element, environment))
    stored = I8 if scalar == I1 else scalar
    width = width_of(stored)
    if width not in (2, 4, 8, 16, 32, 64):
        raise Declined(f"an {scalar} has no agreed layout in memory")
    if scalar in exchanged or not _is_storable(stored, space, environment):
        word = IntType(max(width, I32.width))
        return Storage(space, scalar, word, lane_count(type.element), word.width // width)
    if width_of(carrier) == width:
        return _in_cells(space, type.element, carrier, environment)
    cell = stored if isinstance(stored, FloatType) else IntType(width)
    return _in_cells(space, type.element, cell, environment)


def _is_storable(scalar: Type, space: str, environment: Environment) -> bool:
    width = width_of(scalar)
    if width >= I32.width or str(scalar) == "bf16":
        return width >= I32.width
    if space != "StorageBuffer":
        return is_legal(scalar, environment)
    access = f"StorageBuffer{width}BitAccess"
    return not environment.capabilities.isdisjoint((access, f"UniformAnd{access}"))


def _extent(type: MemRefType) -> int:
    """The elements from 0 to the highest that the layout reaches."""
    reaches = ((n - 1) * max(stride, 0) for n, stride in zip(type.shape, type.strides, strict=True))
    return type.offset + sum(reaches) + 1


def pointer_type(type: MemRefType, storage: Storage, environment: Environment) -> PointerType:
    """A pointer says nothing of sizes, so only the first may be dynamic."""
    if DYNAMIC in (*type.strides, type.offset):
        raise Declined(f"a pointer cannot carry the strides and the offset of {type}")
    array: ArrayType | RuntimeArrayType
    if type.is_static:
        slots = _extent(type) * storage.slots
        if 0 in type.shape or not 0 < slots < _MAX_LENGTH:
            raise Declined(f"no array is as long as {type}")
        array = ArrayType(-(-slots // storage.packed), storage.cell)
    elif storage.slots > 1:
        raise Declined(f"an index cannot count the scalars of {type}")
    elif environment.is_kernel:
        return PointerType(storage.cell, storage.space)
    elif storage.space != "StorageBuffer":
        raise Declined(f"{storage.space} memory has no dynamic size")
    else:
        array = RuntimeArrayType(storage.cell)
    if environment.is_kernel:
        return PointerType(array, storage.space)
    if storage.space != "StorageBuffer":
        return PointerType(StructType((array,)), storage.space)
    stride = lane_count(storage.cell) * width_of(storage.cell) // 8
    block = StructType((replace(array, stride=stride),), offsets=(0,))
    return PointerType(block, storage.space)
