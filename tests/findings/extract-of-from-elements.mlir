// RUN: mlir-opt %s --canonicalize
// `tensor.extract` of an n-D `from_elements` uses the wrong strides.
// refuted in 14, 15, 16

func.func @f(%a: i32, %b: i32) -> i32 {
  %t = tensor.from_elements %a, %a, %a, %a, %b, %a : tensor<2x3xi32>
  %i = arith.constant 1 : index
  %r = tensor.extract %t[%i, %i] : tensor<2x3xi32>
  return %r : i32
}
