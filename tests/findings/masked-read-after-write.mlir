// RUN: mlir-opt %s --canonicalize
// A read under `vector.mask` folds to the vector that was written to its tensor, without its padding.
// refuted in 19, 22

func.func @f(%v: vector<2xi32>, %t: tensor<2xi32>, %k: vector<2xi1>, %pad: i32) -> vector<2xi32> {
  %c0 = arith.constant 0 : index
  %w = vector.transfer_write %v, %t[%c0] {in_bounds = [true]} : vector<2xi32>, tensor<2xi32>
  %r = vector.mask %k {
    vector.transfer_read %w[%c0], %pad {in_bounds = [true]} : tensor<2xi32>, vector<2xi32>
  } : vector<2xi1> -> vector<2xi32>
  return %r : vector<2xi32>
}
