// RUN: mlir-opt %s --canonicalize
// A masked read that is written in full folds to the tensor that was read.
// refuted in 22

func.func @f(%a: tensor<2xi32>, %b: tensor<2xi32>, %on: vector<2xi1>, %pad: i32) -> tensor<2xi32> {
  %c0 = arith.constant 0 : index
  %v = vector.transfer_read %a[%c0], %pad, %on {in_bounds = [true]} : tensor<2xi32>, vector<2xi32>
  %r = vector.transfer_write %v, %b[%c0] {in_bounds = [true]} : vector<2xi32>, tensor<2xi32>
  return %r : tensor<2xi32>
}
