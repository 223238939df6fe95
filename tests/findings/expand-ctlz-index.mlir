// RUN: mlir-opt %s --math-expand-ops
// Expanding `ctlz` of an index.
// crash in 22

func.func @f(%a: index) -> index {
  %r = math.ctlz %a : index
  return %r : index
}
