// 64-bit integers are shifted, each by its own amount.
func.func @shift_i64(%x: tensor<3xi64>, %amounts: tensor<3xi64>) -> tensor<3xi64> {
  %shifted = arith.shli %x, %amounts : tensor<3xi64>
  return %shifted : tensor<3xi64>
}
