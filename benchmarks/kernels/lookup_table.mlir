// Each unsigned byte picks an entry of a table.
func.func @lookup_table(%table: tensor<256xi32>, %keys: tensor<5xi8>) -> tensor<5xi32> {
  %empty = tensor.empty() : tensor<5xi32>
  %entries = linalg.map ins(%keys : tensor<5xi8>) outs(%empty : tensor<5xi32>)
    (%key: i8, %unused: i32) {
      %position = arith.index_castui %key : i8 to index
      %entry = tensor.extract %table[%position] : tensor<256xi32>
      linalg.yield %entry : i32
    }
  return %entries : tensor<5xi32>
}
