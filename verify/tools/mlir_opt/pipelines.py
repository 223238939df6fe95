"""Which passes to run, by version, and what passes say about their output."""

import re
import shlex
from collections.abc import Collection

from verify.tools.process import ToolError

CANONICALIZE = "--canonicalize"
_RECONCILE = "--reconcile-unrealized-casts"
_CONVERTED = {
    13: "std vector",
    14: "vector math arith std",
    15: "tensor vector math arith func",
    17: "tensor vector complex math index arith ub func",
}
UNROLLING_CONVERSIONS = ("--convert-to-spirv", "--test-convert-to-spirv")
_SPIRV_UNROLLING = "--test-spirv-vector-unrolling"

BY_RANGE = ("arith-unsigned-when-equivalent", "arith-int-range-narrowing", "arith-int-narrowing")
"""These apply one rule about ranges to every op, so their faults belong to no op."""

_REWRITES = {
    "arith index math": (
        "--sccp",
        "--cse",
        "--int-range-optimizations",
        "--arith-unsigned-when-equivalent",
        "--arith-int-range-narrowing=int-bitwidths-supported=8,16,32",
        "--arith-int-narrowing=int-bitwidths-supported=8,16,32",
    ),
    "arith": (
        "--std-expand",
        "--arith-expand",
        "--arith-emulate-wide-int=widest-int-supported=32",
        "'--arith-emulate-unsupported-floats=source-types=bf16,f16 target-type=f32'",
        "--math-uplift-to-fma",
    ),
    "math": (
        "--math-expand-ops",
        "--test-expand-math",
        "--test-math-algebraic-simplification",
        "--math-sincos-fusion",
    ),
    "vector": (
        "--test-vector-to-vector-lowering",
        "--test-vector-to-vector-conversion",
        "--test-vector-unrolling-patterns",
        "--test-vector-linearize",
        "--test-vector-contraction-lowering",
        "--test-vector-contraction-conversion",
        "--test-vector-transpose-lowering",
        "--test-vector-multi-reduction-lowering-patterns",
        "--lower-vector-multi-reduction",
        "--test-vector-reduction-to-contract-patterns",
        "--test-vector-extract-strided-slice-lowering",
        "--test-vector-break-down-bitcast",
        "--test-vector-break-down-reduction-patterns",
        "--test-vector-chained-reduction-folding-patterns",
        "--test-vector-reduction-to-spirv-dot-prod",
        "--test-vector-shuffle-lowering",
        "--test-vector-sink-patterns",
        "--test-sink-vector-broadcast",
        "--test-fold-arith-extf-into-vector-contract-patterns",
        "--lower-vector-to-from-elements-to-shuffle-tree",
        _SPIRV_UNROLLING,
    ),
    "tensor": ("--fold-tensor-subset-ops",),
    "func": ("--inline",),
    "spirv": (
        "--spirv-rewrite-inserts",
        "--spirv-canonicalize-gl",
        "--test-spirv-glsl-canonicalization",
        "--spirv-promote-to-replicated-constants",
    ),
}
"""Other passes that must keep a program's meaning, by the dialects that they rewrite.

Passes that trade precision on purpose, such as the polynomial approximations, are left out.
"""


def full_conversion(version: int) -> str:
    dialects = _CONVERTED[max(first for first in _CONVERTED if first <= max(version, 13))]
    passes = [f"--convert-{dialect}-to-spirv" for dialect in dialects.split()]
    return " ".join(passes + [_RECONCILE] * (version > 13))


def conversions(version: int, available: Collection[str]) -> list[str]:
    """The standard ways to SPIR-V, the plainest first."""
    full = full_conversion(version)
    unrolling = [name for name in UNROLLING_CONVERSIONS if pass_name(name) in available]
    return [full, f"{CANONICALIZE} {full}", f"{full} {CANONICALIZE}", *unrolling]


def plainer(passes: str, version: int, available: Collection[str]) -> list[str]:
    """Other passes that do a part of what these do, the plainest first. Most passes fold."""
    parts = [CANONICALIZE]
    if "to-spirv" in passes:
        parts.append(full_conversion(version))
    if passes in UNROLLING_CONVERSIONS and pass_name(_SPIRV_UNROLLING) in available:
        parts.append(_SPIRV_UNROLLING)
    return [part for part in parts if part != passes]


def rewrites(dialects: Collection[str], available: Collection[str]) -> list[str]:
    """The tool's passes, other than `--canonicalize`, that rewrite any of the dialects."""
    return [
        flag
        for rewritten, flags in _REWRITES.items()
        if not set(rewritten.split()).isdisjoint(dialects)
        for flag in flags
        if pass_name(flag.strip("'")) in available
    ]


def split(passes: str) -> list[str]:
    try:
        return shlex.split(passes)
    except ValueError as error:
        raise ToolError(f"cannot read the passes {passes!r}: {error}") from None


def pass_name(flag: str) -> str:
    return flag.lstrip("-").partition("=")[0]


def converted_dialects(passes: str) -> set[str]:
    """The dialects of which the passes should leave no op. `std` is the ops without a prefix."""
    dialects = set(re.findall(r"convert-(\w+)-to-spirv", passes)) - {"func"}
    if re.search(r"\bconvert-to-spirv", passes):
        dialects |= {"arith", "index", "ub", "vector"}
    return dialects


def index_width(passes: str) -> int | None:
    """Wide integer emulation is for a target with no wider integer, so none for `index` either."""
    if re.search(r"use-64bit-index(?!=(?:false|0))", passes):
        return 64
    return 32 if re.search(r"widest-int-supported=32\b", passes) else None


def without_idle_conversions(passes: str, dialects: Collection[str]) -> str:
    """Conversions share patterns, so one for a dialect that is absent can take another's blame."""
    needed = {*dialects, "func", "std"}
    named = ((flag, re.match(r"-+convert-(\w+)-to-spirv", flag)) for flag in split(passes))
    return shlex.join(flag for flag, dialect in named if not dialect or dialect[1] in needed)
