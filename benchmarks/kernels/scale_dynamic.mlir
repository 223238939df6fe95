// A batch of any size, with a scale for each column.
func.func @scale_dynamic(%x: tensor<?x3xf32>, %scales: tensor<3xf32>) -> tensor<?x3xf32> {
  %c0 = arith.constant 0 : index
  %rows = tensor.dim %x, %c0 : tensor<?x3xf32>
  %empty = tensor.empty(%rows) : tensor<?x3xf32>
  %spread = linalg.broadcast ins(%scales : tensor<3xf32>) outs(%empty : tensor<?x3xf32>) dimensions = [0]
  %scaled = arith.mulf %x, %spread : tensor<?x3xf32>
  return %scaled : tensor<?x3xf32>
}
