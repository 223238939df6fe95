// RUN: mlir-opt %s --convert-vector-to-spirv --convert-func-to-spirv --reconcile-unrealized-casts
// A `shuffle` that becomes scalar ops uses the poison index as a position.
// crash in 22

func.func @f(%a: vector<2xi32>) -> vector<1xi32> {
  %r = vector.shuffle %a, %a [-1] : vector<2xi32>, vector<2xi32>
  return %r : vector<1xi32>
}
