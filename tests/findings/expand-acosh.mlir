// RUN: mlir-opt %s --math-expand-ops
// `acosh` and `asinh` square their operand, which overflows.
// refuted in 19 with --test-expand-math
// refuted in 22

func.func @f(%a: f32) -> f32 {
  %r = math.acosh %a : f32
  return %r : f32
}
