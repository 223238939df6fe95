"""Calls and returns. The reader checks them against the functions' signatures."""

from dataclasses import replace

from verify.dialects import builtin
from verify.dialects.spirv.forms import new_dialect, spirv_types
from verify.ir.text.syntax import Form
from verify.ir.traits import NO_TRAITS, TERMINATOR

dialect = new_dialect(NO_TRAITS)
op = dialect.op

op("spirv.Return", Form("$attrs", spirv_types, 0, 0, traits=TERMINATOR))(builtin.return_)
op("spirv.ReturnValue", Form("$0 $attrs : $T0", spirv_types, 1, 0, traits=TERMINATOR))(
    builtin.return_
)
op("spirv.FunctionCall", replace(builtin.CALL, typing=spirv_types, results=range(2)))(builtin.call)
