// `index_castui` of an emulated byte is dropped, so a key of 128 or more reads before the table.
// refuted at iree-convert-to-spirv
// input: 256xi32=7
// input: 4xi8=-1 0 0 0
// right: 4xi32=7 7 7 7

func.func @main(%table: tensor<256xi32>, %keys: tensor<4xi8>) -> tensor<4xi32> {
  %empty = tensor.empty() : tensor<4xi32>
  %entries = linalg.map ins(%keys : tensor<4xi8>) outs(%empty : tensor<4xi32>)
    (%key: i8, %unused: i32) {
      %position = arith.index_castui %key : i8 to index
      %entry = tensor.extract %table[%position] : tensor<256xi32>
      linalg.yield %entry : i32
    }
  return %entries : tensor<4xi32>
}
