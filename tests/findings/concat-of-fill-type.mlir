// RUN: mlir-opt %s --canonicalize
// A `concat` of `fill`s is rebuilt with an inferred type that differs from its own.
// invalid in 22, 24

func.func @f(%x: f32, %a: tensor<2xf32>, %b: tensor<3xf32>) -> tensor<?xf32> {
  %p = linalg.fill ins(%x : f32) outs(%a : tensor<2xf32>) -> tensor<2xf32>
  %q = linalg.fill ins(%x : f32) outs(%b : tensor<3xf32>) -> tensor<3xf32>
  %r = tensor.concat dim(0) %p, %q : (tensor<2xf32>, tensor<3xf32>) -> tensor<?xf32>
  return %r : tensor<?xf32>
}
