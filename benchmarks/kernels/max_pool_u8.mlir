// The largest unsigned byte of each 2x2 window.
func.func @max_pool_u8(%image: tensor<1x4x4x1xi8>) -> tensor<1x2x2x1xi8> {
  %zero = arith.constant dense<0> : tensor<1x2x2x1xi8>
  %window = tensor.empty() : tensor<2x2xi8>
  %pooled = linalg.pooling_nhwc_max_unsigned {dilations = dense<1> : tensor<2xi64>, strides = dense<2> : tensor<2xi64>}
      ins(%image, %window : tensor<1x4x4x1xi8>, tensor<2x2xi8>) outs(%zero : tensor<1x2x2x1xi8>) -> tensor<1x2x2x1xi8>
  return %pooled : tensor<1x2x2x1xi8>
}
