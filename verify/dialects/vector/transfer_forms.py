"""How the transfers are written and typed."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from verify.dialects.forms import require_same
from verify.dialects.memref.forms import Hint, require_indices
from verify.dialects.vector.access_forms import read_subscript
from verify.dialects.vector.forms import (
    Size,
    has_zero_rank,
    sizes_of,
    vector,
    vector_of,
)
from verify.dialects.vector.places import (
    base_type,
    require_written,
)
from verify.ir.affine import AffineMap, Dim
from verify.ir.attributes import Attribute
from verify.ir.errors import IllTyped, Unsupported, require
from verify.ir.program import Operation, Value
from verify.ir.text.attr_kinds import Map, Segments
from verify.ir.text.custom import Custom, Parser, Writer, words
from verify.ir.text.syntax import ANY_COUNT, Attr, Form
from verify.ir.traits import KEEPS_ELEMENTS_APART, UPDATES
from verify.ir.types import (
    I1,
    MemRefType,
    TensorType,
    Type,
    VectorType,
    element_of,
    shape_of,
)


class Transfer(NamedTuple):
    """What a read and a write have in common."""

    base: MemRefType | TensorType
    vector: VectorType
    map: AffineMap

    @staticmethod
    def of(op: Operation) -> "Transfer":
        reads = op.name == "vector.transfer_read"
        base, value = (op.operands[0], op.results[0]) if reads else op.operands[1::-1]
        return Transfer(base_type(base.type), vector(value.type), op["map"])

    @property
    def order(self) -> list[int]:
        """The vector's axes that are not broadcast, as they lie in memory."""
        pairs = sorted((dim, axis) for axis, dim in enumerate(self.map.axes) if dim is not None)
        return [axis for _, axis in pairs]


def mask_sizes(op: Operation) -> list[Size]:
    transfer = Transfer.of(op)
    return [sizes_of(transfer.vector)[axis] for axis in transfer.order] or [Size(1)]


def _mask(op: Operation) -> tuple[Value, ...]:
    return op.groups[3]


def _require_transfer(op: Operation, index: Sequence[Value]) -> None:
    base, value, map = Transfer.of(op)
    require_indices([each.type for each in index], len(base.shape))
    rank, used = len(map.results), [dim for dim in map.axes if dim is not None]
    projects = all(x == 0 or isinstance(x, Dim) for x in map.results) and len(set(used)) == len(
        used
    )
    require(projects and not map.symbols, f"needs a projected permutation, not {map}")
    fits = rank + len(shape_of(base.element)) == len(value.shape) and map.dims == len(base.shape)
    require(fits, f"cannot relate {base} to {value} by {map}")
    require(
        op["in_bounds"] is None or len(op["in_bounds"]) == rank,
        "needs an 'in_bounds' for each result of its map",
    )
    if base.element not in (value.element, vector_of(sizes_of(value)[rank:], value.element)):
        raise Unsupported(f"{op.name} between {base.element} and {value}")
    require(len(_mask(op)) < 2, "takes at most one mask")
    for mask in _mask(op):
        sizes = sizes_of(vector(mask.type)) or (Size(1),)
        require_same(vector_of(sizes, element_of(mask.type)), vector_of(mask_sizes(op), I1))


def _read_typing(op: Operation) -> None:
    base, index, padding, _ = op.groups
    require(len(base) == len(padding) == 1, "needs a base and a padding")
    _require_transfer(op, index)
    require_same(base_type(base[0].type).element, padding[0].type)


def _write_typing(op: Operation) -> None:
    value, base, index, _ = op.groups
    require(len(value) == len(base) == 1, "needs a vector and a base")
    _require_transfer(op, index)
    require(None not in op["map"].axes, "cannot broadcast")
    require_written(op, base[0].type)


class _InBounds(Attr):
    def decode(self, written: Attribute) -> tuple[bool, ...]:
        if not isinstance(written, tuple):
            raise IllTyped(f"'{self.name}' must be an array of booleans")
        return tuple(map(Hint(self.name).decode, written))

    def encode(self, value: Any, version: int) -> str:
        return str(list(value)).lower()


def _minor_identity(base: Type, value: Type) -> AffineMap:
    """The map that may be left out. A 0-D base may fill one lane."""
    rank = len(base_type(base).shape)
    count = len(vector(value).shape) - len(shape_of(base_type(base).element))
    if rank == 0 and shape_of(value) == (1,) and count == 1:
        return AffineMap(0, 0, (0,))
    require(0 <= count <= rank, f"needs a permutation_map between {base} and {value}")
    return AffineMap(rank, 0, tuple(map(Dim, range(rank - count, rank))))


def _read_rest(p: Parser) -> None:
    p.group([p.value()] if p.accept(",") else [])
    p.dictionary()
    p.expect(":")


def _fill_in(p: Parser, base: Type, value: Type) -> None:
    if "permutation_map" not in p.written:
        p.written["permutation_map"] = _minor_identity(base, value)
    map = p.written["permutation_map"]
    if isinstance(map, AffineMap) and "in_bounds" not in p.written:
        p.attributes["in_bounds"] = (False,) * len(map.results)


def _read_read(p: Parser) -> None:
    base, index = read_subscript(p)
    p.group([base])
    p.group(index)
    p.expect(",")
    p.group([p.value()])
    _read_rest(p)
    p.typed([base])
    p.expect(",")
    p.results = [p.type()]
    _fill_in(p, base.type, p.results[0])


def _read_write(p: Parser) -> None:
    value = p.value()
    p.expect(",")
    base, index = read_subscript(p)
    for group in ([value], [base], index):
        p.group(group)
    _read_rest(p)
    p.typed([value, base])
    p.results = [base.type] if isinstance(base.type, TensorType) else []
    _fill_in(p, base.type, value.type)


def _dictionary(w: Writer, op: Operation) -> str:
    """Before version 20, a broadcast axis must be called in bounds."""
    base, value, map = Transfer.of(op)
    flags = op["in_bounds"] or (False,) * len(map.results)
    if w.version < 20:
        flags = tuple(flag or dim is None for flag, dim in zip(flags, map.axes, strict=True))
    implied = [] if any(flags) else ["in_bounds"]
    if len(map.results) <= map.dims and map == _minor_identity(base, value):
        implied.append("map")
    shown = replace(op, attributes={**op.attributes, "in_bounds": flags})
    return replace(w, op=shown).dictionary(*implied)


def _write_read(w: Writer, op: Operation) -> str:
    base, index, padding, mask = op.groups
    head = f"{w(base)}[{w(index)}], {w([*padding, *mask])}"
    return words(head, _dictionary(w, op), ":", w.types([*base, *op.results]))


def _write_write(w: Writer, op: Operation) -> str:
    value, base, index, mask = op.groups
    head = ", ".join(filter(None, (w(value), f"{w(base)}[{w(index)}]", w(mask))))
    return words(head, _dictionary(w, op), ":", w.types([*value, *base]))


def _masks_in_another_order(op: Operation) -> bool:
    """Before version 16, a mask is in the vector's order."""
    order = Transfer.of(op).order
    return bool(_mask(op)) and order != sorted(order)


_ATTRIBUTES = (
    Segments(count=4),
    _InBounds("in_bounds", None),
    Map("map", keys=("permutation_map",)),
)
LATER = {14: has_zero_rank, 16: _masks_in_another_order}
READ = Form(Custom(_read_read, _write_read), _read_typing, ANY_COUNT[2:], 1, _ATTRIBUTES)
WRITE = Form(
    Custom(_read_write, _write_write),
    _write_typing,
    ANY_COUNT[2:],
    range(2),
    _ATTRIBUTES,
    traits=KEEPS_ELEMENTS_APART | UPDATES,
)
