// The position of the first smallest integer of each row, as an i64.
func.func @argmin(%x: tensor<2x5xi32>) -> tensor<2xi64> {
  %highest = arith.constant dense<2147483647> : tensor<2xi32>
  %first = arith.constant dense<0> : tensor<2xi64>
  %found:2 = linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>, affine_map<(i, j) -> (i)>],
      iterator_types = ["parallel", "reduction"]}
      ins(%x : tensor<2x5xi32>) outs(%highest, %first : tensor<2xi32>, tensor<2xi64>) {
  ^bb0(%element: i32, %least: i32, %position: i64):
    %column = linalg.index 1 : index
    %here = arith.index_cast %column : index to i64
    %smaller = arith.cmpi slt, %element, %least : i32
    %next_least = arith.minsi %element, %least : i32
    %next_position = arith.select %smaller, %here, %position : i64
    linalg.yield %next_least, %next_position : i32, i64
  } -> (tensor<2xi32>, tensor<2xi64>)
  return %found#1 : tensor<2xi64>
}
