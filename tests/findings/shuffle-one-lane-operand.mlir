// RUN: mlir-opt %s --convert-vector-to-spirv --convert-func-to-spirv --reconcile-unrealized-casts
// A `shuffle` of a one-lane operand and a wider one.
// crash in 16

func.func @f(%a: vector<1xf32>, %b: vector<3xf32>) -> vector<2xf32> {
  %r = vector.shuffle %a, %b [3, 0] : vector<1xf32>, vector<3xf32>
  return %r : vector<2xf32>
}
