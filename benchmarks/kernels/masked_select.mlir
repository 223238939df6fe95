// A mask picks between two vectors, and the signs of what it picked are a new mask.
func.func @masked_select(%mask: tensor<7xi1>, %x: tensor<7xf32>, %y: tensor<7xf32>) -> (tensor<7xf32>, tensor<7xi1>) {
  %zero = arith.constant dense<0.0> : tensor<7xf32>
  %picked = arith.select %mask, %x, %y : tensor<7xi1>, tensor<7xf32>
  %negative = arith.cmpf olt, %picked, %zero : tensor<7xf32>
  return %picked, %negative : tensor<7xf32>, tensor<7xi1>
}
