// RUN: mlir-opt %s --canonicalize
// A write under `vector.mask` is taken to overwrite all of an earlier one.
// refuted in 16, 19, 22

func.func @f(%a: vector<2xi32>, %b: vector<2xi32>, %t: tensor<2xi32>, %i: index, %on: vector<2xi1>) -> tensor<2xi32> {
  %w = vector.transfer_write %a, %t[%i] : vector<2xi32>, tensor<2xi32>
  %r = vector.mask %on {
    vector.transfer_write %b, %w[%i] : vector<2xi32>, tensor<2xi32>
  } : vector<2xi1> -> tensor<2xi32>
  return %r : tensor<2xi32>
}
