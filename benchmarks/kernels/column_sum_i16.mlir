// The sum of each column of 16-bit integers, in 32 bits.
func.func @column_sum_i16(%x: tensor<5x3xi16>) -> tensor<3xi32> {
  %zero = arith.constant dense<0> : tensor<3xi32>
  %sums = linalg.reduce ins(%x : tensor<5x3xi16>) outs(%zero : tensor<3xi32>) dimensions = [0]
    (%element: i16, %sum: i32) {
      %wide = arith.extsi %element : i16 to i32
      %next = arith.addi %wide, %sum : i32
      linalg.yield %next : i32
    }
  return %sums : tensor<3xi32>
}
