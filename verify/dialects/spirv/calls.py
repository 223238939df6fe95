"""Calls and returns. The reader checks them against the functions' signatures."""

from dataclasses import replace
from typing import Any

from verify.dialects import builtin
from verify.dialects.definition import Form
from verify.dialects.spirv.forms import new_dialect, spirv_types
from verify.ir.errors import Unsupported
from verify.ir.types import PointerType
from verify.values.machine import Machine

dialect = new_dialect()
op = dialect.op

op("spirv.Return", Form("$attrs", spirv_types, 0, 0, terminator=True))(builtin.return_)
op("spirv.ReturnValue", Form("$0 $attrs : $T0", spirv_types, 1, 0, terminator=True))(
    builtin.return_
)


@op("spirv.FunctionCall", replace(builtin.CALL, typing=spirv_types, results=range(2)))
def function_call(m: Machine, *operands: Any) -> list[Any]:
    # It may point to a variable of the callee, which ends with the call.
    if any(isinstance(result.type, PointerType) for result in m.op.results):
        raise Unsupported("a call that returns a pointer")
    return builtin.call(m, *operands)
