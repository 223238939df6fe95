"""A witness's values and buffers, as bits to run on."""

from collections.abc import Sequence
from itertools import islice
from math import prod
from typing import Any, NamedTuple

import numpy as np

from verify.ir.attributes import to_signed
from verify.ir.errors import Unsupported
from verify.ir.types import (
    BF16,
    F16,
    F32,
    F64,
    I8,
    FloatType,
    IntType,
    MemRefType,
    TensorType,
    Type,
    lane_count,
)
from verify.semantics import carriers, storage
from verify.semantics.buffers import Buffer
from verify.semantics.exact import Exact
from verify.semantics.lanes import Lane, Lanes
from verify.semantics.machine import Machine
from verify.semantics.memory import Allocation, Initial, Lifetime
from verify.semantics.pointers import Pointer
from verify.semantics.recasts import Reference
from verify.semantics.views import View
from verify.terms.numpy_backend import Assignment, values_at
from verify.terms.term import const
from verify.tools.jobs import BufferArgument, is_sized

Shown = dict[str, Any]

_FLOATS = {str(type): type for type in (BF16, F16, F32, F64)}
_MAX_BITS = 128 << 20
_MAX_ELEMENTS = 1 << 16


class Sized(NamedTuple):
    """The contents of a value that `is_sized`."""

    sizes: list[int]
    bits: list[int]


def bits_of(shown: Shown) -> int:
    """Any bits will do for poison."""
    return int(shown.get("hex", "0"), 16)


def constant_lanes(m: Machine, bits: Sequence[int], types: Sequence[Type]) -> Lanes:
    scalars = carriers.scalar_types(types)
    return tuple(Lane(const(n, m.width(type))) for n, type in zip(bits, scalars, strict=True))


def to_row(value: Any, type: Type) -> list[int]:
    if isinstance(value, Sized):
        return value.sizes + value.bits
    return values_at([lane.bits for lane in carriers.flatten(value, type)], {})


def from_row(m: Machine, row: Sequence[int], types: Sequence[Type]) -> list[Any]:
    bits, values = iter(row), list[Any]()
    for type in types:
        if isinstance(type, TensorType | MemRefType) and is_sized(type):
            sizes = list(islice(bits, len(type.shape)))
            count = min(prod(sizes) * lane_count(type.element), len(row))
            values.append(Sized(sizes, list(islice(bits, count))))
        else:
            lanes = constant_lanes(m, list(islice(bits, lane_count(type))), [type])
            values += carriers.unflatten(m, lanes, [type])
    return values


def tensor_in(shown: Shown, type: TensorType) -> Sized:
    """The witness has only the elements that are read."""
    if prod(shown["sizes"]) > _MAX_ELEMENTS:
        raise Unsupported(f"a tensor of over {_MAX_ELEMENTS:,} elements")
    bits = np.zeros((*shown["sizes"], lane_count(type.element)), object)
    for element in shown["elements"]:
        bits[tuple(element["index"])] = list(map(bits_of, element["lanes"]))
    return Sized(shown["sizes"], bits.ravel().tolist())


def _scalar(name: str, index_width: int) -> IntType | FloatType:
    """As its cells are shown."""
    if name.endswith(("index", "i1")):
        return IntType(index_width) if name == "index" else I8
    signedness, _, width = name.partition("i")
    return _FLOATS.get(name) or IntType(int(width), signedness)


class RealBuffer:
    """One of a witness's buffers. Through `allocation` the model refers to it."""

    def __init__(self, shown: Shown, index_width: int) -> None:
        self.name: str = shown["name"]
        self.scalar = _scalar(shown["scalar"], index_width)
        self.unit = self.scalar.width
        self.length: int = shown["length"] * self.unit
        if self.length > _MAX_BITS:
            raise Unsupported(f"a buffer of over {_MAX_BITS >> 23} MB")
        initial = Initial(self.unit, self._lane_at, is_function=True)
        self.allocation = Allocation(Exact(self.length), Lifetime.ARGUMENT, initial)
        self.bits = sum(bits_of(x["before"]) << x["position"] * self.unit for x in shown["cells"])
        self.end = 0  # Or FREED, or OVERRUN.

    def update(self, bits: int) -> None:
        if bits < 0:
            self.end = bits
        else:
            self.bits = bits

    def cell(self, position: int) -> int:
        return (self.bits >> position * self.unit) % (1 << self.unit)

    def _lane_at(self, address: Exact, span: int) -> Lane:
        return Lane(const(self.cell(address.constant // self.unit), self.unit))

    def argument(self, m: Machine, shown: Shown, type: Type) -> Reference:
        buffer = Buffer.of(self.allocation)
        if not isinstance(type, MemRefType):
            return Pointer(buffer)
        sizes, strides = tuple(map(m.index, shown["sizes"])), tuple(map(Exact, shown["strides"]))
        width = storage.size_of(m, type.element)
        return View(buffer, type.element, width, sizes, strides, Exact(shown["offset"]))


def contents_of(m: Machine, allocation: Allocation) -> int:
    """Of memory that the model fills, as it does a built-in."""
    log, length = m.state.memory[allocation].log, allocation.size.constant
    return values_at([allocation.read(log, Exact(), length, m.budget).bits], {})[0]


def layout_in(
    allocations: Sequence[Allocation], value: Reference, inputs: Assignment
) -> BufferArgument:
    """Raises `Unsupported`."""
    found = [allocations.index(x) for _, x in value.buffer.options if x in allocations]
    [start] = values_at(
        [(value.start if isinstance(value, View) else value.address).bits(64)], inputs
    )
    if len(found) != 1 or (start and not isinstance(value, View)):
        raise Unsupported("a reference that is not to the start of a buffer")
    if not isinstance(value, View):
        return BufferArgument(found[0])
    places = values_at([each.bits(64) for each in (value.offset, *value.strides)], inputs)
    offset, *strides = (to_signed(bits, 64) for bits in places)
    return BufferArgument(
        found[0], offset, tuple(values_at(value.sizes, inputs)), tuple(strides), start
    )
