// The activation x (1 + erf(x / sqrt 2)) / 2.
func.func @gelu(%x: tensor<5xf32>) -> tensor<5xf32> {
  %root = arith.constant dense<0.70710678> : tensor<5xf32>
  %one = arith.constant dense<1.0> : tensor<5xf32>
  %half = arith.constant dense<0.5> : tensor<5xf32>
  %scaled = arith.mulf %x, %root : tensor<5xf32>
  %erf = math.erf %scaled : tensor<5xf32>
  %raised = arith.addf %erf, %one : tensor<5xf32>
  %gate = arith.mulf %raised, %half : tensor<5xf32>
  %gated = arith.mulf %x, %gate : tensor<5xf32>
  return %gated : tensor<5xf32>
}
