"""Where an oracle is loose, wrong or missing, and why. Nothing else is excused."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from oracles.model import Prediction
from verify.ir.program import Operation
from verify.ir.types import BF16, F64, I1, I64, INDEX, FloatType, Type
from verify.terms.kernels import Column, decode
from verify.tools.jobs import LAVAPIPE, RUNNER

STAND_IN = "a stand-in"

Where = Callable[[Operation, Prediction], Column | bool]


@dataclass(frozen=True)
class Excuse:
    """Inputs on which `where` holds are not compared. On the others, floats may be off by `slack`,
    relative and absolute, or by 16 units in the last place.
    """

    oracle: str
    ops: str
    reason: str
    where: Where = lambda op, prediction: False
    slack: float = 0


def _any_operand(holds: Callable[[Column, Any], Column]) -> Where:
    """`holds` gets a lane and its type: the values of a float, or the bits of an integer."""

    def lane(bits: Column, type: Type) -> Column:
        with np.errstate(all="ignore"):
            return holds(decode(bits, type) if isinstance(type, FloatType) else bits, type)

    return lambda op, prediction: np.logical_or.reduce(
        list(map(lane, prediction.arguments, prediction.argument_types))
    )


def _beyond(limit: float) -> Where:
    return _any_operand(lambda x, type: ~(abs(x) <= limit))


def _always(op: Operation, prediction: Prediction) -> bool:
    return True


def _inexact_quotient(x: Column, type: FloatType) -> Column:
    return ~((abs(x) <= 8) & (x * 2 == np.trunc(x * 2)))


def _sums_negative_zeros(op: Operation, prediction: Prediction) -> Column | bool:
    if op["kind"] != "add" or len(op.operands) == 2 or not isinstance(op.type, FloatType):
        return False
    return prediction.allowed[0][0] == 1 << op.type.width - 1


_denormal = _any_operand(lambda x, type: (x != 0) & (abs(x) < 2.0**-126))


def _denormal_to_bf16(op: Operation, prediction: Prediction) -> Column | bool:
    return BF16 in prediction.result_types and _denormal(op, prediction)


def _lowest_index(op: Operation, prediction: Prediction) -> Column:
    lowest = 1 << prediction.results[0].bits.width - 1
    return np.isin(prediction.arguments[0], np.array([lowest - 1, lowest, lowest + 1], np.uint64))


def _wide_index(bits: Column, type: Type) -> Column:
    return (bits + np.uint64(2**31) >= 2**32) & (type == INDEX)


def _extreme_index(op: Operation, prediction: Prediction) -> Column | bool:
    def holds(bits: Column, type: Type) -> Column:
        eighth = np.uint64(1 << prediction.call.index_width - 3)
        return (bits // eighth % 8 - 1 < 6) & (type == INDEX)

    return "ceildiv" in str(op.attributes) and _any_operand(holds)(op, prediction)


EXCUSES = (
    Excuse(
        LAVAPIPE,
        "spirv.SMod",
        "Vulkan leaves negative operands undefined, and lavapipe gives SRem's result",
        _any_operand(lambda bits, type: bits >> type.width - 1 == 1),
    ),
    Excuse(LAVAPIPE, "spirv.FRem", "it is computed from a rounded quotient", _always),
    Excuse(
        LAVAPIPE,
        "spirv.FMod",
        "it is computed from a rounded quotient, so only small halves are compared",
        _any_operand(_inexact_quotient),
    ),
    Excuse(
        LAVAPIPE,
        "spirv.GL.Sin spirv.GL.Cos spirv.GL.Tan",
        "a large angle is reduced inexactly",
        _beyond(8),
        2**-16,
    ),
    Excuse(
        LAVAPIPE,
        "spirv.GL.Asin spirv.GL.Acos spirv.GL.Atan spirv.GL.Atan2 spirv.GL.Exp spirv.GL.Sinh "
        "spirv.GL.Cosh",
        "they are short polynomials",
        slack=2**-11,
    ),
    Excuse(
        LAVAPIPE,
        "spirv.GL.Sinh spirv.GL.Cosh",
        "the exponential overflows before it is halved, in f16 from 11.1",
        _beyond(11),
    ),
    Excuse(
        LAVAPIPE,
        "spirv.GL.Atan2",
        "it takes a reciprocal, which overflows or vanishes at the ends of the range",
        _any_operand(lambda x, type: ~((abs(x) >= 2.0**-10) & (abs(x) <= 2.0**10))),
    ),
    Excuse(
        LAVAPIPE,
        "spirv.GL.Asinh spirv.GL.Acosh",
        "the operand is squared, which overflows",
        _beyond(128),
    ),
    Excuse(
        LAVAPIPE,
        "spirv.GL.Log spirv.GL.Log2 spirv.GL.Pow",
        "the logarithm of a denormal is that of the smallest exponent",
        _denormal,
    ),
    Excuse(
        LAVAPIPE,
        "spirv.GL.Pow",
        "it is exp2(y * log2(x)), which overflows early and makes NaN of infinities",
        _beyond(8),
        2**-14,
    ),
    Excuse(
        LAVAPIPE,
        "spirv.GL.Round spirv.GL.RoundEven spirv.GL.Trunc",
        "an f64 is rounded wrongly: 1.5 gives 1, and a zero loses its sign",
        lambda op, prediction: F64 in prediction.result_types,
    ),
    Excuse(
        LAVAPIPE,
        "spirv.GL.FindILsb",
        "the -1 for a 64-bit zero has only 32 bits",
        _any_operand(lambda bits, type: (bits == 0) & (type == I64)),
    ),
    Excuse(
        RUNNER,
        "spirv.BitFieldInsert",
        "--convert-spirv-to-llvm does not cut the inserted value to its count",
        _always,
    ),
    Excuse(
        RUNNER,
        "spirv.BitFieldSExtract",
        "--convert-spirv-to-llvm shifts by the whole width for a count of 0",
        lambda op, prediction: prediction.arguments[-1] == 0,
    ),
    Excuse(
        RUNNER,
        "arith.truncf arith.convertf",
        "LLVM takes a rounding mode as a promise about the processor's, and does not set it",
        lambda op, prediction: op["roundingmode"] not in (None, "to_nearest_even"),
    ),
    Excuse(
        RUNNER,
        "index.ceildivs index.floordivs",
        "--convert-index-to-llvm negates the dividend, which overflows at the ends of the range",
        _lowest_index,
    ),
    Excuse(
        RUNNER,
        "affine.apply affine.min affine.max affine.if affine.for affine.parallel",
        "--lower-affine negates the dividend of a ceildiv, which overflows at the lowest index",
        _extreme_index,
    ),
    Excuse(
        RUNNER,
        "scf.index_switch",
        "--convert-scf-to-cf cuts the index to 32 bits",
        _any_operand(_wide_index),
    ),
    Excuse(
        RUNNER,
        "scf.index_switch",
        "--convert-scf-to-cf cuts each case to 32 bits too",
        lambda op, prediction: any(not -(2**31) <= case < 2**31 for case in op["cases"]),
    ),
    Excuse(
        RUNNER,
        "arith.truncf",
        "x86's instruction for rounding to bf16, where the processor has it, flushes denormals",
        _denormal_to_bf16,
    ),
    Excuse(STAND_IN, "spirv.CL.pown", "math.fpowi rounds at each product", slack=2**-16),
    Excuse(RUNNER, "math.fpowi", "it multiplies repeatedly, and rounds each time", slack=2**-16),
    Excuse(
        RUNNER,
        "math.fpowi math.ipowi",
        "its loop shifts an i1 exponent by its whole width, and may never end",
        lambda op, prediction: I1 in prediction.argument_types,
    ),
    Excuse(
        RUNNER,
        "vector.reduction",
        "a float sum without an accumulator starts from +0, so a sum of -0 loses its sign",
        _sums_negative_zeros,
    ),
)

_LIKE_C = """acos acosh asin asinh atan atan2 atanh ceil cos cosh erf exp floor fma log round
    rsqrt sin sinh sqrt tan tanh cbrt copysign erfc exp2 expm1 log10 log1p log2 trunc"""
_OPENCL = {
    **{name: f"math.{name}" for name in _LIKE_C.split()},
    **{"fabs": "math.absf", "pow": "math.powf", "rint": "math.roundeven", "s_abs": "math.absi"},
    **{"pown": "math.fpowi", "fmod": "arith.remf", "clz": "math.ctlz", "ctz": "math.cttz"},
    **{f"f{end}": f"arith.{end}numf" for end in ("min", "max")},
    **{f"{sign}_{end}": f"arith.{end}{sign}i" for sign in "su" for end in ("min", "max")},
}

STAND_INS: dict[str, tuple[str, dict[str, str] | None]] = {
    **{f"spirv.CL.{name}": (other, {}) for name, other in _OPENCL.items()},
    "spirv.AtomicCompareExchangeWeak": ("spirv.AtomicCompareExchange", None),
    "spirv.IsFinite": ("math.isfinite", {}),
    "spirv.Ordered": ("arith.cmpf", {"predicate": "ord"}),
    "spirv.Unordered": ("arith.cmpf", {"predicate": "uno"}),
}
"""For Kernel ops, which no oracle runs: an op, and its attributes if they are others, that reaches
the same C function or instruction. Its execution is the oracle, not our meaning of it.
"""

AT_A_FIXED_LENGTH = ("vector.scalable.extract", "vector.scalable.insert")
"""The runner gets a strided slice in their place, so that is a stand-in too."""


def _each(reason: str, names: str) -> dict[str, str]:
    return dict.fromkeys(names.split(), reason)


WITHOUT_ORACLE = {
    **_each("it has no code to run", "builtin.unrealized_conversion_cast"),
    **_each("any result is right", "spirv.Undef ub.poison"),
    **_each("reaching it is undefined", "spirv.Unreachable ub.unreachable"),
    **_each("mlir-opt-22 only expands it, and with the two bounds exchanged", "math.clampf"),
    **_each(
        "neither mlir-opt-22 nor iree-opt lowers it to LLVM",
        "arith.flush_denormals",
    ),
    **_each(
        "mlir-opt-22 does not lower it to LLVM",
        "math.isinf math.isnormal tensor.gather tensor.scatter",
    ),
    **_each("it is newer than lavapipe and spirv-val", "spirv.EXT.ConstantCompositeReplicate"),
    **_each(
        "it is for Kernel alone, and no op that runs does the same",
        """spirv.CL.exp10 spirv.CL.fclamp spirv.CL.s_clamp spirv.CL.u_clamp spirv.IsNormal
        spirv.GenericCastToPtr spirv.PtrCastToGeneric spirv.InBoundsPtrAccessChain""",
    ),
    **_each(
        "the device chooses its subgroups, and the model allows any",
        "gpu.lane_id gpu.subgroup_id gpu.subgroup_size gpu.num_subgroups",
    ),
    **_each(
        "it is an input or a note to IREE's compiler, and has no code of its own",
        """hal.interface.binding.subspan hal.interface.constant.load hal.interface.workgroup.id
        hal.interface.workgroup.count hal.interface.workgroup.size util.assume.int
        util.optimization_barrier iree_codegen.dispatch_config iree_codegen.workgroup_count_hint
        iree_codegen.yield iree_tensor_ext.dispatch.workgroup_count_from_slice
        iree_tensor_ext.dispatch.workload.ordinal""",
    ),
    **_each("it needs a processor with scalable vectors", "vector.vscale"),
}
