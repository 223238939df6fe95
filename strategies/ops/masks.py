"""Masks for the ops that take one."""

from strategies.draft import Draft
from strategies.listing import Operand, listed
from strategies.ops.vector import mask_size, mask_sizes
from strategies.types import Dims, vector


def some_mask(b: Draft, dims: Dims) -> Operand:
    return b.again(("mask", dims), lambda: _new_mask(b, dims))


def _new_mask(b: Draft, dims: Dims) -> Operand:
    """Folders and lowerings each know some of the ways to make one."""
    type = vector(*dims).of("i1")
    source = b.pick("mask", ("operand", "operand", "create", "sizes", "lanes"), swept=False)
    if source == "create":
        sizes = listed(mask_size(b, size) for size in dims)
        return b.emit(f"{sizes} : {type}", type, op="vector.create_mask")
    if source == "sizes":
        return b.emit(f"{mask_sizes(b, dims)} : {type}", type, op="vector.constant_mask")
    return b.constant(type, ("0", "1")) if source == "lanes" else b.operand(type)
