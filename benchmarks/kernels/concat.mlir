// Two matrices of 16-bit integers, side by side.
func.func @concat(%left: tensor<2x3xi16>, %right: tensor<2x2xi16>) -> tensor<2x5xi16> {
  %both = tensor.concat dim(1) %left, %right : (tensor<2x3xi16>, tensor<2x2xi16>) -> tensor<2x5xi16>
  return %both : tensor<2x5xi16>
}
