// An emulated i64 shift by 0 shifts one half by 32, which is poison.
// refuted at iree-spirv-emulate-i64
// input: 2xi64=1 1
// input: 2xi64=0 1
// right: 2xi64=1 2

func.func @main(%x: tensor<2xi64>, %amounts: tensor<2xi64>) -> tensor<2xi64> {
  %shifted = arith.shli %x, %amounts : tensor<2xi64>
  return %shifted : tensor<2xi64>
}
