// A 2x2 convolution of bytes, whose image has a zero point.
func.func @quantized_conv(%image: tensor<1x3x4x1xi8>, %filter: tensor<2x2x1x2xi8>) -> tensor<1x2x3x2xi32> {
  %zero = arith.constant 0 : i32
  %image_zero = arith.constant -128 : i32
  %empty = tensor.empty() : tensor<1x2x3x2xi32>
  %start = linalg.fill ins(%zero : i32) outs(%empty : tensor<1x2x3x2xi32>) -> tensor<1x2x3x2xi32>
  %sums = linalg.conv_2d_nhwc_hwcf_q {dilations = dense<1> : tensor<2xi64>, strides = dense<1> : tensor<2xi64>}
      ins(%image, %filter, %image_zero, %zero : tensor<1x3x4x1xi8>, tensor<2x2x1x2xi8>, i32, i32)
      outs(%start : tensor<1x2x3x2xi32>) -> tensor<1x2x3x2xi32>
  return %sums : tensor<1x2x3x2xi32>
}
