// A dense layer on integers.
func.func @matmul_bias(%a: tensor<4x8xi32>, %b: tensor<8x4xi32>, %bias: tensor<4x4xi32>) -> tensor<4x4xi32> {
  %product = linalg.matmul ins(%a, %b : tensor<4x8xi32>, tensor<8x4xi32>) outs(%bias : tensor<4x4xi32>) -> tensor<4x4xi32>
  return %product : tensor<4x4xi32>
}
