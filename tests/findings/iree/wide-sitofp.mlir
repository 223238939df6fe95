// An emulated i64 is rounded twice on its way to a float.
// refuted at iree-spirv-emulate-i64
// input: 2xi64=72057598345461566 0
// right: 2xi32=1535115265 0

func.func @main(%counts: tensor<2xi64>) -> tensor<2xi32> {
  %floats = arith.sitofp %counts : tensor<2xi64> to tensor<2xf32>
  %bits = arith.bitcast %floats : tensor<2xf32> to tensor<2xi32>
  return %bits : tensor<2xi32>
}
