// RUN: mlir-opt %s --fold-memref-alias-ops
// An `expand_shape` folded into a `transfer_read` makes it read the next row in place of its padding.
// refuted in 22

func.func @f(%m: memref<8xi32>, %row: index, %pad: i32) -> vector<2xi32> {
  %c1 = arith.constant 1 : index
  %e = memref.expand_shape %m [[0, 1]] output_shape [4, 2] : memref<8xi32> into memref<4x2xi32>
  %r = vector.transfer_read %e[%row, %c1], %pad : memref<4x2xi32>, vector<2xi32>
  return %r : vector<2xi32>
}
