// RUN: mlir-opt %s --resolve-ranked-shaped-type-result-dims
// A `dim` at a negative constant position is resolved without a check.
// crash in 22, 24

func.func @f(%m: memref<4xf32>) -> index {
  %d = arith.constant -1 : index
  %a = memref.assume_alignment %m, 8 : memref<4xf32>
  %r = memref.dim %a, %d : memref<4xf32>
  return %r : index
}
