// A ReLU on integers that were narrowed to bytes. On its default Vulkan target, IREE 3.14 lets
// negative bytes through. docs/kernels.md shows how to find the pass that does it.
func.func @relu_bytes(%wide: tensor<8xi32>) -> tensor<8xi8> {
  %floor = arith.constant 0 : i8
  %empty = tensor.empty() : tensor<8xi8>
  %result = linalg.generic {
      indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>],
      iterator_types = ["parallel"]}
      ins(%wide : tensor<8xi32>) outs(%empty : tensor<8xi8>) {
  ^bb0(%x: i32, %unused: i8):
    %byte = arith.trunci %x : i32 to i8
    %relu = arith.maxsi %byte, %floor : i8
    linalg.yield %relu : i8
  } -> tensor<8xi8>
  return %result : tensor<8xi8>
}
