// RUN: mlir-opt %s --flatten-memref
// Flattening a buffer of indices.
// crash in 22

func.func @f(%m: memref<3x4xindex>, %i: index) -> index {
  %r = memref.load %m[%i, %i] : memref<3x4xindex>
  return %r : index
}
