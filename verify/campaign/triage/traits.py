"""What a failing program has that, whatever its ops, is a cause of its own."""

import re
from collections.abc import Iterator, Sequence

from strategies.environments import has_scalar
from verify.decide.result import Result
from verify.ir.program import Operation
from verify.ir.types import (
    BF16,
    F16,
    I1,
    FloatType,
    IntType,
    MemRefType,
    TensorType,
    Type,
    VectorType,
    element_of,
    nested_types,
)
from verify.refinement.verdict import Verdict
from verify.tools.mlir_opt import pipelines

ODDITIES = ("scalable", "0-D", "strided")
"""A sign with one explains only failures that have it, but it makes no group of its own."""

_LACKING = "types that the target lacks"
_SCALABLE = "scalable vectors, which SPIR-V lacks"
_UNCONVERTED = "unconverted ops on converted types"

_FILLER = (
    *("constant", "Constant", "return", "Return", "ReturnValue"),
    *("yield", "atomic_yield", "condition", "reduce", "in_parallel", "merge"),
)
_LOWERED = {
    **{f"affine.{name}": f"scf.{name}" for name in ("for", "if", "parallel")},
    **{f"affine.{name}": f"memref.{name}" for name in ("load", "store")},
    **{f"affine.vector_{name}": f"vector.{name}" for name in ("load", "store")},
}
_SOURCE_OP = re.compile(r"'(?!spv\.|spirv\.|\w+\.(?:return|call)')[\w.]+' op ")


def is_filler(name: str) -> bool:
    return name.rpartition(".")[2] in _FILLER


def lowered_name(name: str) -> str:
    """What an op is by the time that a conversion to SPIR-V sees it."""
    return _LOWERED.get(name, name)


def traits(failure: Result, ops: Sequence[Operation], env: str) -> set[str]:
    passes = failure.blame or failure.passes
    if "to-spirv" in passes and any(map(_is_scalable, ops)):
        return {_SCALABLE}
    if failure.verdict == Verdict.CRASH:
        needs = {trait for op in ops for trait in _odd_shapes(op)}
        if "to-spirv" in passes and any(_emulations(op, env) for op in ops):
            needs.add(_LACKING)
        return needs
    if failure.verdict == Verdict.INVALID:
        converts = re.search(r"convert-\w+-to-spirv", passes)
        if converts and _SOURCE_OP.match(failure.reason):
            return {_UNCONVERTED}
        return {trait for op in ops if "to-spirv" in passes for trait in _packings(op, env)}
    if any(name in passes for name in pipelines.BY_RANGE):
        return {f"misjudged range ({failure.witness['kind']})"}
    if "to-spirv" in passes or not passes:
        return {trait for op in ops if not is_filler(op.name) for trait in _emulations(op, env)}
    return set()


def spans_passes(needs: Sequence[str]) -> bool:
    """Whether the fault is in the conversion of types, which every pass to SPIR-V shares."""
    return emulates(needs) or _SCALABLE in needs


def emulates(needs: Sequence[str]) -> bool:
    return any(trait.startswith("emulated") for trait in needs)


def _is_scalable(op: Operation) -> bool:
    types = (value.type for value in op.operands + op.results)
    return any(isinstance(type, VectorType) and type.scalable for type in types)


def oddity(op: Operation) -> str:
    """The rarest kind of type that it has, if any."""
    buffers = [x.type for x in op.operands + op.results if isinstance(x.type, MemRefType)]
    kinds = {
        "scalable": _is_scalable(op),
        "0-D": any(not each.shape for each in buffers),
        "strided": any(each.layout for each in buffers),
    }
    return next((kind for kind in ODDITIES if kinds[kind]), "")


def _odd_shapes(op: Operation) -> Iterator[str]:
    types = [value.type for value in op.operands + op.results]
    shapes = [type.shape for type in types if isinstance(type, VectorType)]
    if () in shapes and not is_filler(op.name):
        yield "0-D vectors"
    elif (1,) in shapes and op.dialect != "vector" and op.results:
        yield "one-lane vectors outside vector ops"
    elif (
        op.dialect in ("arith", "math")
        and not is_filler(op.name)
        and isinstance(types[-1], TensorType)
    ):
        yield "tensor arithmetic"


def _emulations(op: Operation, env: str) -> set[str]:
    types = {part for value in op.operands + op.results for part in nested_types(value.type)}
    if any(isinstance(value.type, MemRefType) for value in op.operands):
        return _packings(op, env)
    place = "in arith" if op.dialect == "arith" else "outside arith"
    return {f"emulated {kind} {place}" for type in types if (kind := _emulation(type, env))}


def _packings(op: Operation, env: str) -> set[str]:
    """Each access has code of its own for the elements that share a word."""
    buffers = [value.type for value in op.operands if isinstance(value.type, MemRefType)]
    if not buffers or any(isinstance(value.type, MemRefType) for value in op.results):
        return set()
    scalar = element_of(buffers[0].element)
    kind = _emulation(scalar, env if "Kernel" in env or "BitAccess" in env else "shader")
    if scalar == I1:
        kind = "booleans"
    is_wide = kind.startswith("wide") and not _emulation(scalar, env)
    return {f"emulated {kind} in {lowered_name(op.name)}"} if kind and not is_wide else set()


def _emulation(type: Type, env: str) -> str:
    if not isinstance(type, IntType | FloatType):
        return ""
    if has_scalar(env, str(type).lstrip("su")):
        return ""
    if isinstance(type, FloatType):
        return "half floats" if type in (F16, BF16) else "wide floats"
    return "narrow integers" if type.width < 32 else "wide integers"
