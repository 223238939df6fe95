"""Kin: ops that undo, absorb or distribute over each other, so that folders look through them."""

from math import prod
from typing import NamedTuple

from strategies.types import (
    BUFFERS,
    DYNAMIC,
    GRIDS,
    ODD_BUFFERS,
    ODD_TENSORS,
    SCALAR,
    STATIC_TENSORS,
    Shape,
    memref,
    vector,
)

_INTEGERS = ("i32", "i32", "i8", "i16", "i64", "index", "i1")
_FLOATS = ("f32", "f32", "f16", "f64", "i32", "i16")
_ANY = ("i32", "f32", "i8", "index", "f16", "i64", "i1")

SMALL_GRIDS = tuple(s for s in (*map(vector, (1, 2, 3)), *GRIDS) if prod(s.dims) <= 6)
_MOSTLY_SCALARS = (*[SCALAR] * 6, vector(2), vector(4))
_VECTORS = (*[SCALAR] * 6, vector(4), vector(4), *SMALL_GRIDS)
_TENSORS = (*[SCALAR] * 6, *STATIC_TENSORS[2:], *ODD_TENSORS, *ODD_TENSORS[1:] * 2)
_BLOCKS = (
    *BUFFERS[:2],
    *BUFFERS[9:17],
    *[memref(2, 3, 4), memref(2, 1, 2)] * 3,
    memref(DYNAMIC, 2, 2),
)
_SHORT = (SCALAR, SCALAR, vector(), *map(vector, (1, 2, 3, 4)))
_CELLS = (*[SCALAR] * 8, *BUFFERS[:2] * 2, *BUFFERS[9:13])


class Kin(NamedTuple):
    ops: tuple[str, ...]
    leads: tuple[str, ...]
    """The others are kin through these, so every swarm has one."""
    share: int
    elements: tuple[str, ...]
    shapes: tuple[Shape, ...]


def _kin(
    share: int, elements: tuple[str, ...], shapes: tuple[Shape, ...] = _MOSTLY_SCALARS, **ops: str
) -> Kin:
    """`ops` holds names by dialect. The leads, if not all are, end in a colon."""
    names = [f"{dialect}.{name}" for dialect, names in ops.items() for name in names.split()]
    leads = [name[:-1] for name in names if name.endswith(":")] or names
    return Kin(tuple(name.rstrip(":") for name in names), tuple(leads), share, elements, shapes)


_MOVES = "extract extract_strided_slice shape_cast transpose"
_PRODUCTS = "muli mulsi_extended mului_extended"
_RANGED = "addi subi muli divsi divui remsi shli shrsi shrui minsi maxsi maxui cmpi"
_WIDE_PRODUCTS = "SMulExtended UMulExtended"
_AROUND_A_FILL = "pad concat extract collapse_shape expand_shape"
_BOOLS = ("i1", "i1", "i32")

KIN = (
    _kin(7, _INTEGERS, arith="addi: subi: muli"),
    _kin(4, _INTEGERS, arith="extui: extsi: andi ori xori cmpi trunci"),
    _kin(1, _INTEGERS, arith="andi ori xori"),
    _kin(2, _INTEGERS, arith="extui extsi trunci index_cast index_castui"),
    _kin(1, _INTEGERS, arith=f"trunci shrsi shrui shli addui_extended {_PRODUCTS}"),
    _kin(4, _BOOLS, arith="select: xori: cmpi"),
    _kin(1, _INTEGERS, arith="muli: addi divsi divui remsi remui ceildivsi floordivsi ceildivui"),
    _kin(1, _INTEGERS, arith="maxsi minsi maxui minui cmpi select"),
    _kin(2, _INTEGERS, arith=f"andi: extui: extsi: remui: minui: {_RANGED}"),
    _kin(1, _FLOATS, arith="negf: addf subf mulf divf"),
    _kin(1, _FLOATS, arith="extf truncf sitofp uitofp extsi extui cmpf bitcast"),
    _kin(1, ("index",), index="add sub mul cmp maxs maxu mins minu and or xor"),
    _kin(1, ("index",), index="cmp: sub: add"),
    _kin(8, _ANY, SMALL_GRIDS, vector=f"broadcast insert {_MOVES}"),
    _kin(4, _ANY, _VECTORS, vector="broadcast: insert insert_strided_slice shuffle transpose"),
    _kin(2, _ANY, _VECTORS, vector="extract_strided_slice: insert_strided_slice broadcast"),
    _kin(1, _ANY, _SHORT, vector="shuffle: broadcast extract interleave"),
    _kin(2, _ANY, _VECTORS, vector="from_elements: to_elements: broadcast extract insert"),
    _kin(2, ("i1", "index"), _VECTORS, vector=f"create_mask: constant_mask: {_MOVES}"),
    _kin(2, _ANY, _TENSORS, tensor="cast: dim extract_slice insert_slice pad concat empty"),
    _kin(2, _ANY, _TENSORS, tensor="collapse_shape: expand_shape: splat from_elements cast"),
    _kin(1, _ANY, _TENSORS, tensor="extract: dim: insert generate from_elements reshape empty"),
    _kin(1, _ANY, _TENSORS, vector="transfer_read: transfer_write:", tensor="cast insert_slice"),
    _kin(1, _ANY, BUFFERS + ODD_BUFFERS, memref="cast subview reinterpret_cast dim copy"),
    _kin(1, _ANY, _BLOCKS, memref="collapse_shape: expand_shape: cast subview reshape dim"),
    _kin(1, _ANY, _TENSORS, linalg="fill: copy: generic:", tensor=f"{_AROUND_A_FILL} cast"),
    _kin(1, _ANY, _TENSORS, tensor="pad: extract_slice insert_slice cast"),
    _kin(1, _ANY, _TENSORS, scf="for: forall:", tensor="cast dim insert extract_slice"),
    _kin(2, _ANY, _CELLS, scf="for: if: while:", memref="load store alloca_scope"),
    _kin(1, _ANY, _CELLS, affine="for: if: load store apply"),
    _kin(2, ("index",), affine="apply min max linearize_index delinearize_index"),
    _kin(1, _BOOLS, scf="if:", cf="cond_br:", arith="select cmpi"),
    _kin(1, _BOOLS, spirv="LogicalNot: IEqual INotEqual LogicalEqual LogicalNotEqual"),
    _kin(1, ("i32", "i8"), spirv=f"IAdd IMul UMod IAddCarry {_WIDE_PRODUCTS} CompositeExtract"),
)
