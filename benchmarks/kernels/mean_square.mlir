// The mean of the squares of each row, as in a layer norm.
func.func @mean_square(%x: tensor<2x8xf32>) -> tensor<2xf32> {
  %zero = arith.constant dense<0.0> : tensor<2xf32>
  %count = arith.constant dense<8.0> : tensor<2xf32>
  %squares = arith.mulf %x, %x : tensor<2x8xf32>
  %sums = linalg.reduce { arith.addf } ins(%squares : tensor<2x8xf32>) outs(%zero : tensor<2xf32>) dimensions = [1]
  %means = arith.divf %sums, %count : tensor<2xf32>
  return %means : tensor<2xf32>
}
