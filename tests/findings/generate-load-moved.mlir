// RUN: mlir-opt %s --canonicalize
// `extract` of a `tensor.generate` moves the region's load past a store.
// refuted in 22, 24

func.func @f(%m: memref<4xi32>, %a: i32, %k: index) -> i32 {
  %t = tensor.generate {
  ^bb0(%i: index):
    %x = memref.load %m[%i] : memref<4xi32>
    tensor.yield %x : i32
  } : tensor<4xi32>
  memref.store %a, %m[%k] : memref<4xi32>
  %r = tensor.extract %t[%k] : tensor<4xi32>
  return %r : i32
}
