// Bytes times bytes, each less its zero point, summed in 32 bits.
func.func @quantized_matmul(%a: tensor<3x5xi8>, %b: tensor<5x2xi8>) -> tensor<3x2xi32> {
  %zero = arith.constant 0 : i32
  %a_zero = arith.constant -3 : i32
  %b_zero = arith.constant 7 : i32
  %empty = tensor.empty() : tensor<3x2xi32>
  %start = linalg.fill ins(%zero : i32) outs(%empty : tensor<3x2xi32>) -> tensor<3x2xi32>
  %product = linalg.quantized_matmul ins(%a, %b, %a_zero, %b_zero : tensor<3x5xi8>, tensor<5x2xi8>, i32, i32)
      outs(%start : tensor<3x2xi32>) -> tensor<3x2xi32>
  return %product : tensor<3x2xi32>
}
