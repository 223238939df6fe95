// RUN: mlir-opt %s --convert-arith-to-spirv --convert-func-to-spirv --reconcile-unrealized-casts
// Extended arithmetic on an emulated integer takes its high half from bit 32.
// refuted in 16 with the full conversion
// refuted in 19, 22, 24

func.func @f(%a: i8, %b: i8) -> i8 {
  %low, %r = arith.mului_extended %a, %b : i8
  return %r : i8
}
