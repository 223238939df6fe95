// RUN: mlir-opt %s --math-expand-ops
// The expansions of `ctlz` and `roundeven` build a constant of a dynamic tensor type.
// invalid in 22

func.func @f(%a: tensor<?xi32>) -> tensor<?xi32> {
  %r = math.ctlz %a : tensor<?xi32>
  return %r : tensor<?xi32>
}
