// The sum of a vector of any length.
func.func @sum_dynamic(%x: tensor<?xi32>) -> tensor<i32> {
  %zero = arith.constant dense<0> : tensor<i32>
  %sum = linalg.reduce { arith.addi } ins(%x : tensor<?xi32>) outs(%zero : tensor<i32>) dimensions = [0]
  return %sum : tensor<i32>
}
