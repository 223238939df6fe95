// RUN: mlir-opt %s --convert-tensor-to-linalg
// A `pad` runs its body for every element, not only for the padding.
// refuted in 16, 19, 22

func.func @f(%t: tensor<2xindex>) -> tensor<3xindex> {
  %r = tensor.pad %t low[0] high[1] {
  ^bb0(%i: index):
    %n = arith.constant 6 : index
    %q = arith.divui %n, %i : index
    tensor.yield %q : index
  } : tensor<2xindex> to tensor<3xindex>
  return %r : tensor<3xindex>
}
