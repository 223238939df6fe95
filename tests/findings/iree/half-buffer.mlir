// A buffer of f16 is accessed as one of f32 where the target lacks 16-bit storage.
// refuted at iree-convert-to-spirv
// input: 6xf32=1 2 3 4 5 6
// right: 6xf16=1 2 3 4 5 6

func.func @main(%floats: tensor<6xf32>) -> tensor<6xf16> {
  %halves = arith.truncf %floats : tensor<6xf32> to tensor<6xf16>
  return %halves : tensor<6xf16>
}
