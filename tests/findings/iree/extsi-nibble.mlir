// `extsi` from i4 to i8 does not extend the sign.
// refuted at iree-convert-to-spirv
// input: 4xi8=-1 0 0 0
// right: 8xi8=-1 -1 0 0 0 0 0 0

func.func @main(%packed: tensor<4xi8>) -> tensor<8xi8> {
  %nibbles = flow.tensor.bitcast %packed : tensor<4xi8> -> tensor<8xi4>
  %bytes = arith.extsi %nibbles : tensor<8xi4> to tensor<8xi8>
  return %bytes : tensor<8xi8>
}
