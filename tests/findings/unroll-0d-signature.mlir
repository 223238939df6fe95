// RUN: mlir-opt %s --test-convert-to-spirv
// A 0-D vector in a signature that is unrolled.
// crash in 19 with --convert-to-spirv
// crash in 22

func.func @f(%a: vector<f32>, %b: vector<f32>) -> vector<f32> {
  %r = arith.addf %a, %b : vector<f32>
  return %r : vector<f32>
}
