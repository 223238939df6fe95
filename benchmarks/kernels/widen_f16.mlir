// Half-precision weights become floats.
func.func @widen_f16(%weights: tensor<6xf16>) -> tensor<6xf32> {
  %floats = arith.extf %weights : tensor<6xf16> to tensor<6xf32>
  return %floats : tensor<6xf32>
}
