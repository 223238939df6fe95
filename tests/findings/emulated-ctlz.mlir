// RUN: mlir-opt %s --convert-math-to-spirv --convert-func-to-spirv --reconcile-unrealized-casts
// `ctlz` of an emulated integer counts the carrier's 32 bits.
// refuted in 19, 22, 24

func.func @f(%a: i16) -> i16 {
  %r = math.ctlz %a : i16
  return %r : i16
}
