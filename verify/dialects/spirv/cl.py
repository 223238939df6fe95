"""The OpenCL.std instructions. Like C's functions, they are defined for every operand."""

from verify.dialects import float_rules, integer_rules
from verify.dialects.forms import require_kind, require_same
from verify.dialects.spirv import floats, gl, integers
from verify.dialects.spirv.forms import checked, is_float, is_integer, new_dialect, same_type
from verify.ir.attributes import storage_width
from verify.ir.program import Operation
from verify.ir.text.syntax import Form
from verify.ir.types import I1, with_element

dialect = new_dialect()
elementwise = dialect.elementwise


def _functions(names: str, since: int) -> None:
    for name in names.split():
        form = floats.BINARY if name in ("pow", "atan2", "fmod") else floats.UNARY
        elementwise(f"spirv.CL.{name}", form, since=since)(
            lambda m, x, *others, name=name: x.apply(name, *others)
        )


_functions("exp", since=13)
_functions("cos erf log pow rsqrt sin tanh", since=14)
_functions("acos acosh asin asinh atan atan2 atanh cosh sinh tan", since=18)
_functions("cbrt erfc exp2 expm1 fmod log10 log1p log2", since=24)

elementwise("spirv.CL.fabs", floats.UNARY)(lambda m, x: abs(x))
elementwise("spirv.CL.sqrt", floats.UNARY, since=14)(lambda m, x: x.sqrt())
elementwise("spirv.CL.ceil", floats.UNARY, since=14)(lambda m, x: x.round("RTP"))
elementwise("spirv.CL.floor", floats.UNARY, since=14)(lambda m, x: x.round("RTN"))
elementwise("spirv.CL.round", floats.UNARY, since=15)(lambda m, x: x.round("RNA"))
elementwise("spirv.CL.rint", floats.UNARY, since=16)(lambda m, x: x.round("RNE"))
elementwise("spirv.CL.fma", floats.TERNARY, since=15)(lambda m, a, b, c: a.fma(b, c))
elementwise("spirv.CL.fmax", floats.BINARY, since=16)(float_rules.maxnum)
elementwise("spirv.CL.fmin", floats.BINARY, since=16)(float_rules.minnum)
elementwise("spirv.CL.trunc", floats.UNARY, since=24)(lambda m, x: x.round("RTZ"))
elementwise("spirv.CL.copysign", floats.BINARY, since=24)(float_rules.copysign)
elementwise("spirv.CL.exp10", floats.UNARY, since=24)(lambda m, x: x.like(10.0).apply("pow", x))
elementwise("spirv.CL.fclamp", floats.TERNARY, since=24)(float_rules.clamp_number)


def _pown_typing(op: Operation) -> None:
    base, power = op.operand_types
    require_same(op.type, base)
    require_kind(base, is_float)
    require_kind(power, lambda type: is_integer(type) and storage_width(type) == 32)
    require_same(with_element(base, I1), with_element(power, I1))


_POWN = checked(Form("$0, $1 $attrs : $T0, $T1 -> $R", _pown_typing, 2))
elementwise("spirv.CL.pown", _POWN, since=24)(float_rules.integer_power)

elementwise("spirv.CL.s_abs", integers.UNARY)(lambda m, x: abs(x))
elementwise("spirv.CL.s_max", integers.BINARY, since=16)(integer_rules.maxs)
elementwise("spirv.CL.s_min", integers.BINARY, since=16)(integer_rules.mins)
elementwise("spirv.CL.u_max", integers.BINARY, since=16)(integer_rules.maxu)
elementwise("spirv.CL.u_min", integers.BINARY, since=16)(integer_rules.minu)
elementwise("spirv.CL.s_clamp", same_type(3, is_integer), since=24)(gl.sclamp)
elementwise("spirv.CL.u_clamp", same_type(3, is_integer), since=24)(gl.uclamp)
elementwise("spirv.CL.clz", integers.UNARY, since=24)(lambda m, x: integer_rules.leading_zeros(x))
elementwise("spirv.CL.ctz", integers.UNARY, since=24)(lambda m, x: integer_rules.trailing_zeros(x))
