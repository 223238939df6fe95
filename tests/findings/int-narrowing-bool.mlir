// RUN: mlir-opt %s --arith-int-narrowing=int-bitwidths-supported=8,16,32
// `uitofp` of i1 is "narrowed" to a wider type.
// invalid in 19

func.func @f(%a: i1) -> f32 {
  %r = arith.uitofp %a : i1 to f32
  return %r : f32
}
