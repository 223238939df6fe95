// RUN: mlir-opt %s --lower-affine
// An `affine.vector_load` from a buffer with a stride becomes a `vector.load`, which takes none.
// invalid in 16, 19, 22, 24

func.func @f(%m: memref<2xi32, strided<[2]>>) -> vector<2xi32> {
  %r = affine.vector_load %m[0] : memref<2xi32, strided<[2]>>, vector<2xi32>
  return %r : vector<2xi32>
}
