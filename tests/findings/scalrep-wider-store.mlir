// RUN: mlir-opt %s --affine-scalrep
// A `vector_store` is removed because a narrower store starts at the same element.
// refuted in 22

func.func @f(%m: memref<4xi32>, %a: vector<4xi32>, %b: i32) {
  affine.vector_store %a, %m[0] : memref<4xi32>, vector<4xi32>
  affine.store %b, %m[0] : memref<4xi32>
  return
}
