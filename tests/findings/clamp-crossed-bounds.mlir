// RUN: mlir-opt %s --spirv-canonicalize-gl
// Two selects become a `GL.SClamp`, which is undefined where its bounds cross.
// refuted in 22

func.func @f(%x: i32) -> i32 {
  %lo = spirv.Constant 10 : i32
  %hi = spirv.Constant 5 : i32
  %p = spirv.SLessThan %lo, %x : i32
  %m = spirv.Select %p, %x, %lo : i1, i32
  %q = spirv.SLessThan %m, %hi : i32
  %r = spirv.Select %q, %m, %hi : i1, i32
  return %r : i32
}
