// RUN: mlir-opt %s --convert-arith-to-spirv --convert-func-to-spirv --reconcile-unrealized-casts
// `trunci` to an emulated integer and `extsi` from it are dropped.
// refuted in 13, 14 with the full conversion
// refuted in 15, 16

func.func @f(%a: i32) -> i32 {
  %n = arith.trunci %a : i32 to i8
  %r = arith.extsi %n : i8 to i32
  return %r : i32
}
