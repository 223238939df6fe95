// RUN: mlir-opt %s --affine-scalrep
// A store is forwarded past a `vector_store` that covers its element but starts at another.
// refuted in 22, 24

func.func @f(%m: memref<4xi32>, %a: vector<4xi32>, %b: i32) -> i32 {
  affine.store %b, %m[1] : memref<4xi32>
  affine.vector_store %a, %m[0] : memref<4xi32>, vector<4xi32>
  %r = affine.load %m[1] : memref<4xi32>
  return %r : i32
}
