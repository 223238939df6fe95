// Floats are scaled, rounded to even and clamped to unsigned bytes.
func.func @quantize(%x: tensor<6xf32>) -> tensor<6xi8> {
  %scale = arith.constant dense<16.0> : tensor<6xf32>
  %low = arith.constant dense<0.0> : tensor<6xf32>
  %high = arith.constant dense<255.0> : tensor<6xf32>
  %scaled = arith.mulf %x, %scale : tensor<6xf32>
  %rounded = math.roundeven %scaled : tensor<6xf32>
  %above = arith.maximumf %rounded, %low : tensor<6xf32>
  %clamped = arith.minimumf %above, %high : tensor<6xf32>
  %bytes = arith.fptoui %clamped : tensor<6xf32> to tensor<6xi8>
  return %bytes : tensor<6xi8>
}
