// Sums are scaled by a fixed-point multiplier in 64 bits, rounded, and clamped to bytes.
func.func @requantize(%sums: tensor<8xi32>) -> tensor<8xi8> {
  %multiplier = arith.constant dense<1518500250> : tensor<8xi64>
  %half = arith.constant dense<68719476736> : tensor<8xi64>
  %shift = arith.constant dense<37> : tensor<8xi64>
  %low = arith.constant dense<-128> : tensor<8xi32>
  %high = arith.constant dense<127> : tensor<8xi32>
  %wide = arith.extsi %sums : tensor<8xi32> to tensor<8xi64>
  %product = arith.muli %wide, %multiplier : tensor<8xi64>
  %rounded = arith.addi %product, %half : tensor<8xi64>
  %scaled = arith.shrsi %rounded, %shift : tensor<8xi64>
  %narrow = arith.trunci %scaled : tensor<8xi64> to tensor<8xi32>
  %above = arith.maxsi %narrow, %low : tensor<8xi32>
  %clamped = arith.minsi %above, %high : tensor<8xi32>
  %bytes = arith.trunci %clamped : tensor<8xi32> to tensor<8xi8>
  return %bytes : tensor<8xi8>
}
