// RUN: mlir-opt %s --convert-vector-to-spirv --convert-math-to-spirv --convert-arith-to-spirv --convert-std-to-spirv --reconcile-unrealized-casts
// `powf` of a negative base reaches `GLSL.Pow`, which leaves it undefined.
// refuted in 13 with the full conversion
// refuted in 14

func @f(%p: i1) -> f32 {
  %x = arith.constant -2.0 : f32
  %y = arith.constant 2.0 : f32
  %a = select %p, %x, %y : f32
  %r = math.powf %a, %y : f32
  return %r : f32
}
