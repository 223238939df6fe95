// RUN: mlir-opt %s --canonicalize
// A rank-reducing `extract_slice` with a folded size drops the wrong unit dimensions.
// invalid in 13, 14, 15, 16, 19, 22

func.func @f(%a: tensor<1x1x6x1xf32>) -> tensor<1x?xf32> {
  %n = arith.constant 3 : index
  %r = tensor.extract_slice %a[0, 0, 2, 0] [1, 1, %n, 1] [1, 1, 1, 1] : tensor<1x1x6x1xf32> to tensor<1x?xf32>
  return %r : tensor<1x?xf32>
}
