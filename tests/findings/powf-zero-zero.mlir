// RUN: mlir-opt %s --convert-math-to-spirv --convert-arith-to-spirv --convert-func-to-spirv --reconcile-unrealized-casts
// `powf(0, 0)` reaches `GL.Pow`, which leaves it undefined.
// refuted in 13, 14 with the full conversion
// refuted in 15, 16, 19, 22, 24

func.func @f(%a: f32) -> f32 {
  %z = arith.constant 0.0 : f32
  %r = math.powf %z, %a : f32
  return %r : f32
}
