// Floats are rounded to whole numbers, with ties away from zero.
func.func @round_away(%x: tensor<4xf32>) -> tensor<4xf32> {
  %rounded = math.round %x : tensor<4xf32>
  return %rounded : tensor<4xf32>
}
