// RUN: mlir-opt %s --convert-vector-to-spirv --convert-math-to-spirv --convert-arith-to-spirv --convert-std-to-spirv --reconcile-unrealized-casts
// A callee becomes a `spv.func` although its call is not converted.
// invalid in 13 with the full conversion
// invalid in 14

func @f(%a: i32) -> i32 {
  %r = call @g(%a) : (i32) -> i32
  return %r : i32
}
func @g(%a: i32) -> i32 {
  return %a : i32
}
