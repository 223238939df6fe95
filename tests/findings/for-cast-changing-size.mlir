// RUN: mlir-opt %s --canonicalize
// A `cast` folds into the tensor that an `scf.for` carries, although a trip may change its size.
// refuted in 22

func.func @f(%t: tensor<2xi32>, %u: tensor<?xi32>, %n: index) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %first = tensor.cast %t : tensor<2xi32> to tensor<?xi32>
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%a = %first) -> tensor<?xi32> {
    scf.yield %u : tensor<?xi32>
  }
  %size = tensor.dim %r, %c0 : tensor<?xi32>
  return %size : index
}
