// RUN: mlir-opt %s --convert-vector-to-spirv --convert-math-to-spirv --convert-arith-to-spirv --convert-std-to-spirv --reconcile-unrealized-casts
// A cast that is dropped forwards a null value.
// invalid in 14

func @f(%a: f32) -> i32 {
  %n = arith.fptoui %a : f32 to i8
  %r = arith.extui %n : i8 to i32
  return %r : i32
}
