// The sum of each prefix.
func.func @running_sum(%x: tensor<6xi32>) -> tensor<6xi32> {
  %empty = tensor.empty() : tensor<6xi32>
  %zero = arith.constant dense<0> : tensor<i32>
  %sums:2 = iree_linalg_ext.scan dimension(0) inclusive(true) ins(%x : tensor<6xi32>) outs(%empty, %zero : tensor<6xi32>, tensor<i32>) {
  ^bb0(%sum: i32, %element: i32):
    %next = arith.addi %sum, %element : i32
    iree_linalg_ext.yield %next : i32
  } -> tensor<6xi32>, tensor<i32>
  return %sums#0 : tensor<6xi32>
}
