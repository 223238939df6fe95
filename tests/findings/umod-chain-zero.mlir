// RUN: mlir-opt %s --canonicalize
// The `UMod` chain rule divides by a zero constant.
// crash in 19, 22

func.func @f(%a: i32) -> i32 {
  %x = spirv.Constant 12 : i32
  %y = spirv.Constant 0 : i32
  %m = spirv.UMod %a, %x : i32
  %r = spirv.UMod %m, %y : i32
  return %r : i32
}
