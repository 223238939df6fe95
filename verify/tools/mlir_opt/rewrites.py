"""Upstream's passes that are worth fuzzing, besides the conversions and `--canonicalize`."""

from verify.tools.mlir_opt.families import on_functions

VECTOR_MEMORY = "vector-memory"
"""Stands, among the dialects, for the ops of `vector` that access memory or mask an access."""

SPIRV_UNROLLING = "--test-spirv-vector-unrolling"
TRANSFERS_TO_SCALARS = "'--convert-vector-to-scf=full-unroll target-rank=0'"
LINALG_TO_LOOPS = "--convert-linalg-to-loops"
MASKS_TO_BRANCHES = "--test-vector-emulate-masked-load-store"

_TRANSFERS = "vector.transfer_read vector.transfer_write"
_VIEWS = "memref.subview memref.expand_shape memref.collapse_shape"
_SLICES = "tensor.extract_slice tensor.insert_slice"
_TENSOR_PATTERNS = "--test-tensor-transform-patterns=test-"

REWRITES = {
    "arith index math scf cf affine memref": ("--sccp", "--cse"),
    "arith index scf affine": (
        "--int-range-optimizations",
        "--arith-unsigned-when-equivalent",
        "--arith-int-range-narrowing=int-bitwidths-supported=8,16,32",
    ),
    "arith": (
        "--std-expand",
        "--arith-expand",
        "--arith-int-narrowing=int-bitwidths-supported=8,16,32",
        "--arith-emulate-wide-int=widest-int-supported=32",
        "'--arith-emulate-unsupported-floats=source-types=bf16,f16 target-type=f32'",
    ),
    "arith.extf arith.truncf": ("--arith-expand=include-bf16",),
    "arith.addf arith.mulf": ("--math-uplift-to-fma",),
    "math": ("--math-expand-ops", "--test-expand-math"),
    "math.powf math.fpowi math.ipowi": ("--test-math-algebraic-simplification",),
    "math.sin math.cos": ("--math-sincos-fusion",),
    "vector": (
        "--test-vector-to-vector-lowering",
        "--test-vector-to-vector-conversion",
        "--test-vector-unrolling-patterns",
        "--test-vector-linearize",
        "--test-vector-sink-patterns",
        "--test-sink-vector-broadcast",
        SPIRV_UNROLLING,
    ),
    "vector.contract": (
        "--test-vector-contraction-lowering",
        "--test-vector-contraction-conversion",
        "--test-vector-contraction-prepare-for-mmt-lowering",
        "--test-fold-arith-extf-into-vector-contract-patterns",
    ),
    "vector.contract vector.multi_reduction": ("--test-vector-reduction-to-contract-patterns",),
    "vector.multi_reduction": (
        "--test-vector-multi-reduction-lowering-patterns",
        "--lower-vector-multi-reduction",
        *on_functions("lower-vector-multi-reduction{lowering-strategy=inner-reduction}"),
    ),
    "vector.reduction": (
        "--test-vector-break-down-reduction-patterns",
        "--test-vector-chained-reduction-folding-patterns",
        "--test-vector-reduction-to-spirv-dot-prod",
    ),
    "vector.transpose": ("--test-vector-transpose-lowering",),
    "vector.extract_strided_slice": ("--test-vector-extract-strided-slice-lowering",),
    "vector.bitcast": ("--test-vector-break-down-bitcast",),
    "vector.shuffle": ("--test-vector-shuffle-lowering",),
    "vector.scan": ("--test-vector-scan-lowering",),
    "vector.from_elements vector.to_elements": ("--lower-vector-to-from-elements-to-shuffle-tree",),
    "vector.create_mask": ("--test-eliminate-vector-masks",),
    _SLICES: (
        "--fold-tensor-subset-ops",
        f"{_TENSOR_PATTERNS}fold-consecutive-insert-extract-slice",
        f"{_TENSOR_PATTERNS}drop-redundant-insert-slice-rank-expansion",
        f"{_TENSOR_PATTERNS}fold-constant-extract-slice",
    ),
    "tensor.expand_shape tensor.collapse_shape": (
        f"{_TENSOR_PATTERNS}reassociative-reshape-folding",
        f"{_TENSOR_PATTERNS}expand-shape-bubbling",
        f"{_TENSOR_PATTERNS}fold-extract-from-collapse-shape",
    ),
    "tensor.pad": ("--convert-tensor-to-linalg",),
    "tensor.dim memref.dim": ("--resolve-ranked-shaped-type-result-dims",),
    "func": ("--inline",),
    "spirv": ("--spirv-canonicalize-gl", "--test-spirv-glsl-canonicalization"),
    "spirv.CompositeInsert": ("--spirv-rewrite-inserts",),
    "spirv.Constant": ("--spirv-promote-to-replicated-constants",),
    "scf cf": ("--remove-dead-values",),
    "scf.for scf.while scf.parallel scf.forall affine.for": ("--loop-invariant-code-motion",),
    "scf.if scf.index_switch scf.execute_region affine.if": ("--control-flow-sink",),
    "scf": ("--convert-scf-to-cf", "--convert-scf-to-std"),
    "scf.for": (
        "--loop-invariant-subset-hoisting",
        "--scf-for-loop-canonicalization",
        "--scf-for-loop-peeling",
        "--scf-for-loop-peeling=peel-front=true",
        "--scf-for-loop-range-folding",
        "--scf-for-loop-specialization",
        "--scf-for-to-while",
        "--test-loop-unrolling=unroll-factor=2",
        "--test-loop-unrolling=unroll-factor=3",
    ),
    "scf.for affine.for": ("--affine-loop-coalescing", "--buffer-loop-hoisting"),
    "scf.forall": ("--scf-forall-to-for", "--scf-forall-to-parallel"),
    "scf.parallel": (
        "--scf-parallel-for-to-nested-fors",
        "--scf-parallel-loop-fusion",
        "--scf-parallel-loop-specialization",
        "--scf-parallel-loop-tiling=parallel-loop-tile-sizes=2,3",
        "--test-parallel-loop-unrolling=unroll-factors=2",
    ),
    "scf.while": (
        "--test-scf-uplift-while-to-for",
        "--test-wrap-scf-while-loop-in-zero-trip-check",
    ),
    "cf": ("--lift-cf-to-scf",),
    "memref": ("--flatten-memref",),
    "memref.alloc memref.load memref.store memref.subview vector.load vector.store"
    f" vector.maskedload vector.maskedstore {_TRANSFERS}": (
        "'--test-emulate-narrow-int=arith-compute-bitwidth=1 memref-load-bitwidth=8'",
    ),
    "memref.alloca": ("--mem2reg", "--sroa"),
    "memref.alloc": ("--buffer-hoisting", "--promote-buffers-to-stack"),
    "memref.realloc": ("--expand-realloc",),
    "memref.reshape memref.atomic_rmw": ("--memref-expand",),
    "memref.subview": ("--test-compose-subview",),
    "memref.memory_space_cast": ("--bubble-down-memory-space-casts",),
    _VIEWS: ("--fold-memref-alias-ops", "--affine-fold-memref-alias-ops"),
    f"{_VIEWS} memref.extract_strided_metadata": ("--expand-strided-metadata",),
    "affine": ("--lower-affine", "--affine-simplify-structures"),
    "affine.delinearize_index affine.linearize_index": (
        "--affine-expand-index-ops",
        "--affine-expand-index-ops-as-affine",
        "--affine-simplify-with-bounds",
    ),
    "affine.apply": ("--test-decompose-affine-ops",),
    "affine.min affine.max": on_functions("affine-simplify-min-max"),
    "affine.for affine.parallel": ("--affine-loop-normalize",),
    "affine.for": (
        "--affine-loop-fusion",
        "--affine-loop-invariant-code-motion",
        "--affine-loop-normalize=promote-single-iter",
        "--affine-loop-tile=tile-size=2",
        "--affine-parallelize",
        "--affine-raise-from-memref",
        *on_functions("affine-loop-unroll{unroll-factor=2}"),
    ),
    "affine.if": ("--test-affine-loop-unswitch",),
    "affine.load affine.store affine.vector_load affine.vector_store": ("--affine-scalrep",),
    "linalg": (
        LINALG_TO_LOOPS,
        "--convert-linalg-to-affine-loops",
        "--convert-linalg-to-parallel-loops",
        "--linalg-fold-unit-extent-dims",
    ),
    "linalg.fill linalg.copy": ("--linalg-generalize-named-ops",),
    "linalg.generic": ("--linalg-inline-scalar-operands",),
    VECTOR_MEMORY: ("--fold-memref-alias-ops",),
    f"{_TRANSFERS} vector.mask": (
        "--convert-vector-to-scf",
        "--convert-vector-to-scf=full-unroll",
        TRANSFERS_TO_SCALARS,
        "--test-vector-transferop-opt",
    ),
    _TRANSFERS: (
        "--fold-tensor-subset-ops",
        "--test-scalar-vector-transfer-lowering",
        "--test-vector-transfer-flatten-patterns",
        "--test-vector-transfer-unrolling-patterns",
    ),
    "vector.maskedload vector.maskedstore": (MASKS_TO_BRANCHES,),
    "vector.mask": ("--lower-vector-mask",),
    "vector.gather": ("--test-vector-gather-lowering",),
}
"""Other passes that must keep a program's meaning, by the dialects or the ops that they rewrite.

Passes that trade precision on purpose, such as the polynomial approximations, are left out. So
are those that leave legality to their caller, such as permuting and jamming loops, and
`--memref-emulate-wide-int`, which declines a program that uses what it loads.
"""
