// RUN: mlir-opt %s --canonicalize
// `UMod` of `UMod` drops the inner one when the outer divisor is a multiple of it.
// refuted in 19

func.func @f(%a: i32) -> i32 {
  %x = spirv.Constant 3 : i32
  %y = spirv.Constant 12 : i32
  %m = spirv.UMod %a, %x : i32
  %r = spirv.UMod %m, %y : i32
  return %r : i32
}
