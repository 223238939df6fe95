// RUN: mlir-opt %s --math-expand-ops
// `ctlz` halves the width at each step, so it loses a bit where that is odd.
// refuted in 19 with --test-expand-math
// refuted in 22

func.func @f(%a: i24) -> i24 {
  %r = math.ctlz %a : i24
  return %r : i24
}
