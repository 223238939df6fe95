// RUN: mlir-opt %s --convert-arith-to-spirv --convert-func-to-spirv --reconcile-unrealized-casts
// `extsi`, `extui` or `trunci` of a tensor of emulated integers.
// crash in 19, 22

func.func @f(%a: tensor<2xi16>) -> tensor<2xi32> {
  %r = arith.extui %a : tensor<2xi16> to tensor<2xi32>
  return %r : tensor<2xi32>
}
