// A row of a table for each 64-bit token.
func.func @embedding(%table: tensor<7x4xf32>, %tokens: tensor<3xi64>) -> tensor<3x4xf32> {
  %empty = tensor.empty() : tensor<3x4xf32>
  %rows = linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (i)>, affine_map<(i, j) -> (i, j)>],
      iterator_types = ["parallel", "parallel"]}
      ins(%tokens : tensor<3xi64>) outs(%empty : tensor<3x4xf32>) {
  ^bb0(%token: i64, %unused: f32):
    %row = arith.index_cast %token : i64 to index
    %column = linalg.index 1 : index
    %element = tensor.extract %table[%row, %column] : tensor<7x4xf32>
    linalg.yield %element : f32
  } -> tensor<3x4xf32>
  return %rows : tensor<3x4xf32>
}
