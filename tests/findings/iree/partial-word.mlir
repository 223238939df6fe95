// The shader accesses bytes in whole words, and the runtime binds only the bytes.
// proved at iree-convert-to-spirv
// input: 6xi8=1 2 3 4 5 6
// right: 6xi32=1 2 3 4 5 6

func.func @main(%bytes: tensor<6xi8>) -> tensor<6xi32> {
  %words = arith.extsi %bytes : tensor<6xi8> to tensor<6xi32>
  return %words : tensor<6xi32>
}
