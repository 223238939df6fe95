// RUN: iree-opt %s --iree-convert-to-spirv
// `extf` of an emulated bf16 becomes a `Bitcast` between different widths.
// invalid in 24

module attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader, Int16], []>, #spirv.resource_limits<>>} {
  func.func @f(%a: bf16) -> f32 {
    %r = arith.extf %a : bf16 to f32
    return %r : f32
  }
}
