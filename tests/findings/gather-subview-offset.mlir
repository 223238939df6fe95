// RUN: mlir-opt %s --test-vector-gather-lowering
// A `gather` from a column of a matrix loses the column's offset.
// refuted in 22

func.func @f(%m: memref<2x3xi32>, %at: vector<1xindex>, %on: vector<1xi1>, %else: vector<1xi32>) -> vector<1xi32> {
  %c0 = arith.constant 0 : index
  %v = memref.subview %m[0, 2] [2, 1] [1, 1] : memref<2x3xi32> to memref<2xi32, strided<[3], offset: 2>>
  %r = vector.gather %v[%c0] [%at], %on, %else : memref<2xi32, strided<[3], offset: 2>>, vector<1xindex>, vector<1xi1>, vector<1xi32> into vector<1xi32>
  return %r : vector<1xi32>
}
