"""The OpenCL.std instructions. Like C's functions, they are defined for every operand."""

from verify.dialects import float_rules, integer_rules
from verify.dialects.spirv import floats, integers
from verify.dialects.spirv.forms import new_dialect

dialect = new_dialect()
elementwise = dialect.elementwise


def _functions(names: str, since: int) -> None:
    for name in names.split():
        form = floats.BINARY if name in ("pow", "atan2") else floats.UNARY
        elementwise(f"spirv.CL.{name}", form, since=since)(
            lambda m, x, *others, name=name: x.apply(name, *others)
        )


_functions("exp", since=13)
_functions("cos erf log pow rsqrt sin tanh", since=14)
_functions("acos acosh asin asinh atan atan2 atanh cosh sinh tan", since=18)

elementwise("spirv.CL.fabs", floats.UNARY)(lambda m, x: abs(x))
elementwise("spirv.CL.sqrt", floats.UNARY, since=14)(lambda m, x: x.sqrt())
elementwise("spirv.CL.ceil", floats.UNARY, since=14)(lambda m, x: x.round("RTP"))
elementwise("spirv.CL.floor", floats.UNARY, since=14)(lambda m, x: x.round("RTN"))
elementwise("spirv.CL.round", floats.UNARY, since=15)(lambda m, x: x.round("RNA"))
elementwise("spirv.CL.rint", floats.UNARY, since=16)(lambda m, x: x.round("RNE"))
elementwise("spirv.CL.fma", floats.TERNARY, since=15)(lambda m, a, b, c: a.fma(b, c))
elementwise("spirv.CL.fmax", floats.BINARY, since=16)(float_rules.maxnum)
elementwise("spirv.CL.fmin", floats.BINARY, since=16)(float_rules.minnum)

elementwise("spirv.CL.s_abs", integers.UNARY)(lambda m, x: abs(x))
elementwise("spirv.CL.s_max", integers.BINARY, since=16)(integer_rules.maxs)
elementwise("spirv.CL.s_min", integers.BINARY, since=16)(integer_rules.mins)
elementwise("spirv.CL.u_max", integers.BINARY, since=16)(integer_rules.maxu)
elementwise("spirv.CL.u_min", integers.BINARY, since=16)(integer_rules.minu)
