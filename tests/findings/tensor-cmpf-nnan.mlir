// RUN: mlir-opt %s --convert-arith-to-spirv --convert-func-to-spirv --reconcile-unrealized-casts
// `cmpf ord` or `uno` of tensors under `nnan`.
// crash in 19, 22

func.func @f(%a: tensor<2xf32>, %b: tensor<2xf32>) -> tensor<2xi1> {
  %r = arith.cmpf uno, %a, %b fastmath<nnan> : tensor<2xf32>
  return %r : tensor<2xi1>
}
