// Unsigned bytes become floats from 0 to 1.
func.func @pixels_to_float(%pixels: tensor<2x6xi8>) -> tensor<2x6xf32> {
  %scale = arith.constant dense<0.003921569> : tensor<2x6xf32>
  %floats = arith.uitofp %pixels : tensor<2x6xi8> to tensor<2x6xf32>
  %scaled = arith.mulf %floats, %scale : tensor<2x6xf32>
  return %scaled : tensor<2x6xf32>
}
