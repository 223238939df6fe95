// RUN: mlir-opt %s --convert-arith-to-spirv --convert-func-to-spirv --reconcile-unrealized-casts
// Extended arithmetic on an emulated integer takes its high half from bit 32.
// refuted in 19, 22

func.func @f(%a: i16, %b: i16) -> i16 {
  %low, %r = arith.mulsi_extended %a, %b : i16
  return %r : i16
}
