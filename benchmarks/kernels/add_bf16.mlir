// The sum of two vectors of bfloat16.
func.func @add_bf16(%x: tensor<6xbf16>, %y: tensor<6xbf16>) -> tensor<6xbf16> {
  %sum = arith.addf %x, %y : tensor<6xbf16>
  return %sum : tensor<6xbf16>
}
