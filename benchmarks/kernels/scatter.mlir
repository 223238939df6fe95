// Two rows of a cache are replaced.
func.func @scatter(%cache: tensor<5x4xi32>, %rows: tensor<2x4xi32>, %places: tensor<2x1xi32>) -> tensor<5x4xi32> {
  %updated = iree_linalg_ext.scatter dimension_map = [0] unique_indices(false)
      ins(%rows, %places : tensor<2x4xi32>, tensor<2x1xi32>) outs(%cache : tensor<5x4xi32>) {
  ^bb0(%new: i32, %old: i32):
    iree_linalg_ext.yield %new : i32
  } -> tensor<5x4xi32>
  return %updated : tensor<5x4xi32>
}
