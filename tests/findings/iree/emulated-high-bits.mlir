// An emulated byte is loaded with its sign extended, and then compared or shifted as if it were not.
// refuted at iree-convert-to-spirv
// input: 4xi8=-128 -1 0 127
// right: 4xi8=16 31 0 15

func.func @main(%pixels: tensor<4xi8>) -> tensor<4xi8> {
  %three = arith.constant dense<3> : tensor<4xi8>
  %levels = arith.shrui %pixels, %three : tensor<4xi8>
  return %levels : tensor<4xi8>
}
