// RUN: mlir-opt %s --test-decompose-affine-ops
// Simplifying a map distributes a product or expands a `mod`, and the new steps can overflow.
// refuted in 22

func.func @f(%a: index, %b: index) -> index {
  %r = affine.apply affine_map<()[a, b] -> ((a + b) * 6)>()[%a, %b]
  return %r : index
}
