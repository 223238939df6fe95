// RUN: mlir-opt %s --convert-math-to-spirv --convert-func-to-spirv --reconcile-unrealized-casts
// `powf` of an emulated f16 builds an f32 constant with an f16 value.
// invalid in 22

func.func @f(%a: f16, %b: f16) -> f16 {
  %r = math.powf %a, %b : f16
  return %r : f16
}
