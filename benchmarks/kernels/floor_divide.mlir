// Division that rounds down, and division that rounds up.
func.func @floor_divide(%x: tensor<3xi32>, %y: tensor<3xi32>) -> (tensor<3xi32>, tensor<3xi32>) {
  %down = arith.floordivsi %x, %y : tensor<3xi32>
  %up = arith.ceildivsi %x, %y : tensor<3xi32>
  return %down, %up : tensor<3xi32>, tensor<3xi32>
}
