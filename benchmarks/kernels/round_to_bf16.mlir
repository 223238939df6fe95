// Floats are rounded to bfloat16.
func.func @round_to_bf16(%x: tensor<8xf32>) -> tensor<8xbf16> {
  %rounded = arith.truncf %x : tensor<8xf32> to tensor<8xbf16>
  return %rounded : tensor<8xbf16>
}
