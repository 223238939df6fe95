// RUN: mlir-opt %s --canonicalize
// Folding an `affine.load` from a constant global does not check the bounds.
// crash in 22

memref.global "private" constant @table : memref<2xi32> = dense<[3, 4]>
func.func @f() -> i32 {
  %m = memref.get_global @table : memref<2xi32>
  %r = affine.load %m[1000000000000] : memref<2xi32>
  return %r : i32
}
