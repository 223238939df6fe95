// RUN: mlir-opt %s --math-expand-ops
// `exp2` becomes `exp` of a rounded product, which in bf16 is off by a fifth near 90.
// refuted in 22

func.func @f(%a: bf16) -> bf16 {
  %root = math.sqrt %a : bf16
  %r = math.exp2 %root : bf16
  return %r : bf16
}
