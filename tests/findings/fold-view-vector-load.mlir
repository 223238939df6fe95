// RUN: mlir-opt %s --fold-memref-alias-ops
// An `expand_shape` or a stepped `subview` folded into a 2-D `vector.load` changes the distance between its rows.
// refuted in 22

func.func @f(%m: memref<2x4xi32>) -> vector<2x2xi32> {
  %c0 = arith.constant 0 : index
  %v = memref.expand_shape %m [[0], [1, 2]] output_shape [2, 2, 2] : memref<2x4xi32> into memref<2x2x2xi32>
  %r = vector.load %v[%c0, %c0, %c0] : memref<2x2x2xi32>, vector<2x2xi32>
  return %r : vector<2x2xi32>
}
