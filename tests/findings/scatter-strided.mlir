// RUN: mlir-opt %s --canonicalize
// A `scatter` to consecutive indices becomes a `store`, although its buffer has a stride.
// invalid in 22, 24

func.func @f(%m: memref<8xi32, strided<[3]>>, %i: index, %v: vector<4xi32>) {
  %lanes = arith.constant dense<[0, 1, 2, 3]> : vector<4xi32>
  %all = arith.constant dense<true> : vector<4xi1>
  vector.scatter %m[%i] [%lanes], %all, %v : memref<8xi32, strided<[3]>>, vector<4xi32>, vector<4xi1>, vector<4xi32>
  return
}
