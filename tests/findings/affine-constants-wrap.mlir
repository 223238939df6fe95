// RUN: mlir-opt %s --canonicalize
// Constants that are folded into an affine map wrap.
// refuted in 22, 24

func.func @f(%a: index, %b: index) -> index {
  %highest = arith.constant 9223372036854775807 : index
  %c2 = arith.constant 2 : index
  %r = affine.max affine_map<()[h, a, c, b] -> (h + a * 2 + c, b)>()[%highest, %a, %c2, %b]
  return %r : index
}
