// RUN: mlir-opt %s --test-math-algebraic-simplification
// `fpowi` of a tensor by a negative constant divides a scalar by a tensor.
// invalid in 16, 19, 22

func.func @f(%a: tensor<2xf32>) -> tensor<2xf32> {
  %n = arith.constant dense<-1> : tensor<2xi32>
  %r = math.fpowi %a, %n : tensor<2xf32>, tensor<2xi32>
  return %r : tensor<2xf32>
}
