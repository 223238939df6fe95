// RUN: mlir-opt %s --convert-arith-to-spirv --convert-func-to-spirv --reconcile-unrealized-casts
// A cast to a type that has no conversion.
// crash in 13, 14 with the full conversion
// crash in 15

func.func @f(%a: i32) -> i33 {
  %r = arith.extsi %a : i32 to i33
  return %r : i33
}
