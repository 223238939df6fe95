// RUN: mlir-opt %s --convert-arith-to-spirv --convert-func-to-spirv --reconcile-unrealized-casts
// `addui_extended` of tensors.
// crash in 16, 19, 22, 24

func.func @f(%a: tensor<2xi32>) -> tensor<2xi32> {
  %r, %carry = arith.addui_extended %a, %a : tensor<2xi32>, tensor<2xi1>
  return %r : tensor<2xi32>
}
