// RUN: mlir-opt %s --canonicalize
// A `pad` by a constant zero becomes a `cast` between different static sizes.
// invalid in 22, 24

func.func @f(%a: tensor<3xi32>, %x: i32) -> tensor<4xi32> {
  %z = arith.constant 0 : index
  %r = tensor.pad %a low[%z] high[0] {
  ^bb0(%i: index):
    tensor.yield %x : i32
  } : tensor<3xi32> to tensor<4xi32>
  return %r : tensor<4xi32>
}
