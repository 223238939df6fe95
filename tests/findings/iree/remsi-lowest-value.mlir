// `remsi` of the lowest value gets the wrong sign.
// refuted at iree-convert-to-spirv
// input: 2xi32=-2147483648 -9
// input: 2xi32=7 7
// right: 2xi32=-2 -2

func.func @main(%hashes: tensor<2xi32>, %buckets: tensor<2xi32>) -> tensor<2xi32> {
  %rests = arith.remsi %hashes, %buckets : tensor<2xi32>
  return %rests : tensor<2xi32>
}
