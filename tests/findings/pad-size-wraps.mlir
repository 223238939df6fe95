// RUN: mlir-opt %s --canonicalize
// A constant folds into a `pad` whose static size then wraps to a negative one.
// invalid in 22, 24

func.func @f(%t: tensor<2xi32>, %x: i32) -> tensor<?xi32> {
  %low = arith.constant 9223372036854775807 : index
  %r = tensor.pad %t low[%low] high[0] {
  ^bb0(%i: index):
    tensor.yield %x : i32
  } : tensor<2xi32> to tensor<?xi32>
  return %r : tensor<?xi32>
}
