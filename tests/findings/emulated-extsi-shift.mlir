// RUN: mlir-opt %s --convert-arith-to-spirv --convert-func-to-spirv --reconcile-unrealized-casts
// `extsi` between two emulated types shifts by the difference of their widths, not up to the carrier's sign.
// refuted in 22, 24

func.func @f(%a: i32) -> i8 {
  %n = arith.trunci %a : i32 to i4
  %r = arith.extsi %n : i4 to i8
  return %r : i8
}
