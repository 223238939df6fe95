// RUN: mlir-opt %s --convert-to-spirv
// Unrolling a 4-D vector in a signature.
// crash in 19

func.func @f(%a: vector<2x1xi32>) -> vector<1x1x2x1xi32> {
  %r = vector.broadcast %a : vector<2x1xi32> to vector<1x1x2x1xi32>
  return %r : vector<1x1x2x1xi32>
}
