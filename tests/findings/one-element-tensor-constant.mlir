// RUN: iree-opt %s --iree-convert-to-spirv
// A constant tensor of one element becomes a scalar, although its type becomes an array.
// invalid in 24

module attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader], []>, #spirv.resource_limits<>>} {
  func.func @f() -> tensor<1xi32> {
    %r = arith.constant dense<7> : tensor<1xi32>
    return %r : tensor<1xi32>
  }
}
