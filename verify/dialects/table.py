"""The table of every modelled op."""

from functools import cache

from verify.dialects import (
    affine,
    arith,
    builtin,
    cf,
    complex,
    gpu,
    index,
    iree,
    linalg,
    math,
    memref,
    scf,
    spirv,
    tensor,
    vector,
)
from verify.ir.text.syntax import OpTable
from verify.semantics.definition import Dialect, OpDef, table_of

_DIALECTS = (
    affine,
    arith,
    builtin,
    cf,
    complex,
    gpu,
    index,
    linalg,
    math,
    memref,
    scf,
    spirv,
    tensor,
    vector,
    iree,  # After spirv, since an entry point has the last word on its launch.
)


def standard_dialects() -> list[Dialect]:
    return [module.dialect for module in _DIALECTS]


@cache
def standard_table() -> OpTable[OpDef]:
    return table_of(standard_dialects())
