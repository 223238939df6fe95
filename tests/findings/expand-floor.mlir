// RUN: mlir-opt %s --test-expand-math
// `floor` subtracts 1 from every negative operand, even a whole number.
// refuted in 19

func.func @f(%a: f32) -> f32 {
  %r = math.floor %a : f32
  return %r : f32
}
