// The largest float of each row. A NaN wins.
func.func @row_max(%x: tensor<3x8xf32>) -> tensor<3xf32> {
  %lowest = arith.constant dense<0xFF800000> : tensor<3xf32>
  %largest = linalg.reduce { arith.maximumf } ins(%x : tensor<3x8xf32>) outs(%lowest : tensor<3xf32>) dimensions = [1]
  return %largest : tensor<3xf32>
}
