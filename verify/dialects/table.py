"""The table of every modelled op."""

from functools import cache

from verify.dialects import (
    affine,
    arith,
    builtin,
    cf,
    complex,
    index,
    linalg,
    math,
    memref,
    scf,
    spirv,
    tensor,
    vector,
)
from verify.ir.text.syntax import OpTable
from verify.semantics.definition import OpDef

_DIALECTS = (
    affine,
    arith,
    builtin,
    cf,
    complex,
    index,
    linalg,
    math,
    memref,
    scf,
    spirv,
    tensor,
    vector,
)


@cache
def standard_table() -> OpTable[OpDef]:
    return OpTable.of(op for module in _DIALECTS for op in module.dialect.ops)
