// RUN: mlir-opt %s --canonicalize
// `truncf` of `uitofp` becomes one conversion, which rounds once where the source rounds twice.
// refuted in 22, 24

func.func @f(%a: i64) -> f32 {
  %wide = arith.uitofp %a : i64 to f64
  %r = arith.truncf %wide : f64 to f32
  return %r : f32
}
