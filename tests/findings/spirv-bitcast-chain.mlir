// RUN: mlir-opt %s --canonicalize
// Two `Bitcast`s merge into one between equal types.
// invalid in 13, 14, 15

func.func @f(%a: i32) -> i32 {
  %n = spv.Bitcast %a : i32 to f32
  %r = spv.Bitcast %n : f32 to i32
  return %r : i32
}
