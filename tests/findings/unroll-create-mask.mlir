// RUN: mlir-opt %s --test-vector-unrolling-patterns
// Unrolling `create_mask` subtracts each offset from the bound, which can wrap.
// refuted in 22

func.func @f(%a: index) -> vector<16x16xi1> {
  %r = vector.create_mask %a, %a : vector<16x16xi1>
  return %r : vector<16x16xi1>
}
