"""Upstream's passes that are worth fuzzing, besides the conversions and `--canonicalize`."""

from verify.tools.mlir_opt.families import on_functions

VECTOR_MEMORY = "vector-memory"
"""Stands, among the dialects, for the ops of `vector` that access memory or mask an access."""

SPIRV_UNROLLING = "--test-spirv-vector-unrolling"
TRANSFERS_TO_SCALARS = "'--convert-vector-to-scf=full-unroll target-rank=0'"
LINALG_TO_LOOPS = "--convert-linalg-to-loops"
MASKS_TO_BRANCHES = "--test-vector-emulate-masked-load-store"

REWRITES = {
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
        SPIRV_UNROLLING,
    ),
    "tensor": ("--fold-tensor-subset-ops",),
    "func": ("--inline",),
    "spirv": (
        "--spirv-rewrite-inserts",
        "--spirv-canonicalize-gl",
        "--test-spirv-glsl-canonicalization",
        "--spirv-promote-to-replicated-constants",
    ),
    "scf cf affine memref": (
        "--sccp",
        "--cse",
        "--int-range-optimizations",
        "--arith-unsigned-when-equivalent",
        "--loop-invariant-code-motion",
        "--control-flow-sink",
    ),
    "scf": (
        "--convert-scf-to-cf",
        "--convert-scf-to-std",
        "--loop-invariant-subset-hoisting",
        "--scf-for-loop-canonicalization",
        "--scf-for-loop-peeling",
        "--scf-for-loop-peeling=peel-front=true",
        "--scf-for-loop-range-folding",
        "--scf-for-loop-specialization",
        "--scf-for-to-while",
        "--scf-forall-to-for",
        "--scf-forall-to-parallel",
        "--scf-parallel-for-to-nested-fors",
        "--scf-parallel-loop-specialization",
        "--test-loop-unrolling=unroll-factor=2",
        "--test-loop-unrolling=unroll-factor=3",
        "--test-scf-uplift-while-to-for",
        "--test-wrap-scf-while-loop-in-zero-trip-check",
        "--arith-int-range-narrowing=int-bitwidths-supported=8,16,32",
    ),
    "cf": ("--lift-cf-to-scf",),
    "memref": (
        "--mem2reg",
        "--sroa",
        "--fold-memref-alias-ops",
        "--expand-strided-metadata",
        "--flatten-memref",
        "--memref-expand",
        "--buffer-hoisting",
        "--buffer-loop-hoisting",
        "--resolve-ranked-shaped-type-result-dims",
        "--memref-emulate-wide-int=widest-int-supported=32",
        "'--test-emulate-narrow-int=arith-compute-bitwidth=1 memref-load-bitwidth=8'",
    ),
    "affine": (
        "--lower-affine",
        "--affine-expand-index-ops",
        "--affine-expand-index-ops-as-affine",
        "--affine-fold-memref-alias-ops",
        "--affine-loop-coalescing",
        "--affine-loop-fusion",
        "--affine-loop-invariant-code-motion",
        "--affine-loop-normalize",
        *on_functions("affine-loop-unroll{unroll-factor=2}", "affine-simplify-min-max"),
        "--affine-parallelize",
        "--affine-scalrep",
        "--affine-simplify-structures",
        "--affine-simplify-with-bounds",
    ),
    "linalg": (
        LINALG_TO_LOOPS,
        "--convert-linalg-to-affine-loops",
        "--convert-linalg-to-parallel-loops",
        "--linalg-fold-unit-extent-dims",
        "--linalg-generalize-named-ops",
        "--linalg-inline-scalar-operands",
    ),
    VECTOR_MEMORY: (
        "--convert-vector-to-scf",
        "--convert-vector-to-scf=full-unroll",
        TRANSFERS_TO_SCALARS,
        MASKS_TO_BRANCHES,
        "--fold-memref-alias-ops",
        "--lower-vector-mask",
        "--test-scalar-vector-transfer-lowering",
        "--test-vector-gather-lowering",
        "--test-vector-transfer-flatten-patterns",
        "--test-vector-transfer-unrolling-patterns",
        "--test-vector-transferop-opt",
    ),
}
"""Other passes that must keep a program's meaning, by the dialects that they rewrite.

Passes that trade precision on purpose, such as the polynomial approximations, are left out. So
are those that leave legality to their caller, such as tiling, permuting and jamming loops.
"""
