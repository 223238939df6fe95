// Whether any flag of each row is set.
func.func @any_true(%flags: tensor<4x6xi1>) -> tensor<4xi1> {
  %none = arith.constant dense<false> : tensor<4xi1>
  %any = linalg.reduce { arith.ori } ins(%flags : tensor<4x6xi1>) outs(%none : tensor<4xi1>) dimensions = [1]
  return %any : tensor<4xi1>
}
