// RUN: mlir-opt %s --canonicalize
// `mulsi_extended` of an index by 1 becomes an `extsi`, which takes no index.
// invalid in 16, 19, 22, 24

func.func @f(%a: index) -> index {
  %c1 = arith.constant 1 : index
  %low, %high = arith.mulsi_extended %a, %c1 : index
  return %high : index
}
