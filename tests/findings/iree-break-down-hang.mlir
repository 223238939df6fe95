// RUN: iree-opt %s '--pass-pipeline=builtin.module(func.func(iree-spirv-breakdown-large-vector))'
// Breaking down a `from_elements` of more than four lanes hangs.
// crash in 24

func.func @f(%a: i32, %b: i32) -> vector<3x2xi32> {
  %r = vector.from_elements %a, %b, %b, %a, %a, %b : vector<3x2xi32>
  return %r : vector<3x2xi32>
}
