// RUN: mlir-opt %s --fold-memref-alias-ops
// A `collapse_shape` folded into a `vector.load` or `store` makes it run past the end of a row.
// refuted in 22, 24

func.func @f(%m: memref<2x3xi32>) -> vector<4xi32> {
  // In 24 the pass makes an `affine` op, and fails unless that dialect is loaded.
  %c0 = affine.apply affine_map<() -> (0)>()
  %v = memref.collapse_shape %m [[0, 1]] : memref<2x3xi32> into memref<6xi32>
  %r = vector.load %v[%c0] : memref<6xi32>, vector<4xi32>
  return %r : vector<4xi32>
}
