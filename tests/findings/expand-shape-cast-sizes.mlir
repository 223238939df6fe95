// RUN: mlir-opt %s --canonicalize
// A `cast` folds into an `expand_shape` whose constant sizes do not multiply to the static one.
// invalid in 22, 24

func.func @f(%m: memref<6xi32>) -> memref<?x2xi32> {
  %n = arith.constant 4 : index
  %c = memref.cast %m : memref<6xi32> to memref<?xi32>
  %r = memref.expand_shape %c [[0, 1]] output_shape [%n, 2] : memref<?xi32> into memref<?x2xi32>
  return %r : memref<?x2xi32>
}
