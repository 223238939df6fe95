// RUN: mlir-opt %s --convert-arith-to-spirv --convert-func-to-spirv --reconcile-unrealized-casts
// Elementwise ops on tensors become instructions on arrays.
// invalid in 13 with the full conversion
// invalid in 15, 16, 19, 22, 24

func.func @f(%a: tensor<2xi32>, %b: tensor<2xi32>) -> tensor<2xi32> {
  %r = arith.addi %a, %b : tensor<2xi32>
  return %r : tensor<2xi32>
}
