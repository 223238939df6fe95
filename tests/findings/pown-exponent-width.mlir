// RUN: iree-opt %s --iree-convert-to-spirv
// `fpowi` becomes `CL.pown` with an exponent that is not 32 bits wide.
// invalid in 24

module attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Kernel, Addresses, Int64], []>, #spirv.resource_limits<>>} {
  func.func @f(%a: f32, %n: i64) -> f32 {
    %r = math.fpowi %a, %n : f32, i64
    return %r : f32
  }
}
