// RUN: mlir-opt %s --linalg-fold-unit-extent-dims
// A `pad` without its unit dimensions keeps a dynamic size that a constant has made static.
// invalid in 22, 24

func.func @f(%t: tensor<2x1xi32>, %x: i32) -> tensor<?x1xi32> {
  %c0 = arith.constant 0 : index
  %r = tensor.pad %t low[%c0, 0] high[0, 0] {
  ^bb0(%i: index, %j: index):
    tensor.yield %x : i32
  } : tensor<2x1xi32> to tensor<?x1xi32>
  return %r : tensor<?x1xi32>
}
