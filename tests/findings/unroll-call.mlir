// RUN: mlir-opt %s --test-convert-to-spirv
// Unrolling a signature leaves its calls unchanged.
// invalid in 19 with --convert-to-spirv
// invalid in 22

func.func @f(%a: vector<8xi32>) -> vector<8xi32> {
  %r = func.call @g(%a) : (vector<8xi32>) -> vector<8xi32>
  return %r : vector<8xi32>
}
func.func @g(%a: vector<8xi32>) -> vector<8xi32> {
  return %a : vector<8xi32>
}
