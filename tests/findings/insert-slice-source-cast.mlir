// RUN: mlir-opt %s --canonicalize
// An `insert_slice` whose constant size is out of bounds casts its source and keeps the dynamic size.
// invalid in 22, 24

func.func @f(%a: tensor<?xi32>, %b: tensor<2xi32>) -> tensor<2xi32> {
  %n = arith.constant 3 : index
  %r = tensor.insert_slice %a into %b[0] [%n] [1] : tensor<?xi32> into tensor<2xi32>
  return %r : tensor<2xi32>
}
