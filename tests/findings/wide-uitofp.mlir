// RUN: mlir-opt %s --arith-emulate-wide-int=widest-int-supported=32
// An emulated i64 is rounded twice on its way to a float.
// refuted in 19, 22

func.func @f(%a: i64) -> f32 {
  %r = arith.uitofp %a : i64 to f32
  return %r : f32
}
