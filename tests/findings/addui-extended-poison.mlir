// RUN: mlir-opt %s --canonicalize
// Folding `addui_extended` of poison.
// crash in 19, 22

func.func @f(%a: vector<2xi32>) -> vector<2xi32> {
  %p = ub.poison : vector<2xi32>
  %r, %carry = arith.addui_extended %a, %p : vector<2xi32>, vector<2xi1>
  return %r : vector<2xi32>
}
