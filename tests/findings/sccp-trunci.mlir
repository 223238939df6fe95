// RUN: mlir-opt %s --sccp
// `trunci` of `extui` of a constant folds to a constant of the wrong type.
// invalid in 13, 14, 15, 16

func.func @f() -> i1 {
  %a = arith.constant 0 : i32
  %b = arith.trunci %a : i32 to i8
  %c = arith.extui %b : i8 to i32
  %r = arith.trunci %c : i32 to i1
  return %r : i1
}
