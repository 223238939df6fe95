// Signed nibbles are widened to bytes.
func.func @unpack_i4(%packed: tensor<4xi8>) -> tensor<8xi8> {
  %nibbles = flow.tensor.bitcast %packed : tensor<4xi8> -> tensor<8xi4>
  %bytes = arith.extsi %nibbles : tensor<8xi4> to tensor<8xi8>
  return %bytes : tensor<8xi8>
}
