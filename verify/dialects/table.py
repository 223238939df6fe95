"""The table of every modelled op."""

from functools import cache

from verify.dialects import arith, builtin, complex, index, math, spirv, tensor, vector
from verify.dialects.definition import OpDef
from verify.ir.syntax import OpTable

_DIALECTS = (arith, builtin, complex, index, math, spirv, tensor, vector)


@cache
def standard_table() -> OpTable[OpDef]:
    return OpTable.of(op for module in _DIALECTS for op in module.dialect.ops)
