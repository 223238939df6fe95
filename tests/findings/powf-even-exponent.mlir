// RUN: mlir-opt %s --convert-math-to-spirv --convert-arith-to-spirv --convert-func-to-spirv --reconcile-unrealized-casts
// `powf` of a negative base is negated even when the exponent is even.
// refuted in 15, 16

func.func @f(%p: i1) -> f32 {
  %x = arith.constant -2.0 : f32
  %y = arith.constant 2.0 : f32
  %a = arith.select %p, %x, %y : f32
  %r = math.powf %a, %y : f32
  return %r : f32
}
