// RUN: mlir-opt %s --convert-arith-to-spirv --convert-func-to-spirv --reconcile-unrealized-casts
// An emulated i8 or i16 is not wrapped or extended before a comparison, division or shift.
// refuted in 13, 15, 16 with the full conversion
// refuted in 19, 22, 24

func.func @f(%a: i8, %b: i8, %c: i8) -> i1 {
  %s = arith.addi %a, %b : i8
  %r = arith.cmpi eq, %s, %c : i8
  return %r : i1
}
