// RUN: mlir-opt %s --convert-std-to-spirv --convert-vector-to-spirv
// A comparison of one-lane vectors.
// crash in 13

func @f(%a: vector<1xf32>, %b: vector<1xf32>) -> vector<1xi1> {
  %r = cmpf olt, %a, %b : vector<1xf32>
  return %r : vector<1xi1>
}
