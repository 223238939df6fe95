// RUN: mlir-opt %s --convert-std-to-spirv --convert-vector-to-spirv
// A constant vector of one lane.
// crash in 13

func @f() -> vector<1xi32> {
  %r = constant dense<0> : vector<1xi32>
  return %r : vector<1xi32>
}
