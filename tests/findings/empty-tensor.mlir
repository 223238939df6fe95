// RUN: mlir-opt %s --convert-tensor-to-spirv --convert-func-to-spirv --reconcile-unrealized-casts
// An empty tensor becomes an array of length zero.
// invalid in 13 with the full conversion
// invalid in 15, 16

func.func @f() -> tensor<0x3xf32> {
  %r = arith.constant dense<> : tensor<0x3xf32>
  return %r : tensor<0x3xf32>
}
