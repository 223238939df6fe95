// 64-bit counts become floats.
func.func @long_to_float(%x: tensor<4xi64>) -> tensor<4xf32> {
  %floats = arith.sitofp %x : tensor<4xi64> to tensor<4xf32>
  return %floats : tensor<4xf32>
}
