// RUN: mlir-opt %s --convert-math-to-spirv --convert-func-to-spirv --reconcile-unrealized-casts
// `exp` and the like on f64 become GL ops that take only 16 and 32 bits.
// invalid in 13, 14 with the full conversion
// invalid in 15, 16, 19, 22, 24

module attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader, Float64], []>, #spirv.resource_limits<>>} {
  func.func @f(%a: f64) -> f64 {
    %r = math.exp %a : f64
    return %r : f64
  }
}
