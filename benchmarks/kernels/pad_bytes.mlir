// A border of the zero point around an image of bytes.
func.func @pad_bytes(%image: tensor<2x3xi8>) -> tensor<4x5xi8> {
  %zero_point = arith.constant -128 : i8
  %padded = tensor.pad %image low[1, 1] high[1, 1] {
  ^bb0(%i: index, %j: index):
    tensor.yield %zero_point : i8
  } : tensor<2x3xi8> to tensor<4x5xi8>
  return %padded : tensor<4x5xi8>
}
