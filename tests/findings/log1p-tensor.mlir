// RUN: mlir-opt %s --convert-math-to-spirv --convert-func-to-spirv --reconcile-unrealized-casts
// `log1p` of a tensor.
// crash in 13, 14 with the full conversion
// crash in 15

func.func @f(%a: tensor<2xf32>) -> tensor<2xf32> {
  %r = math.log1p %a : tensor<2xf32>
  return %r : tensor<2xf32>
}
