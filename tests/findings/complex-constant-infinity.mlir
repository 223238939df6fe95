// RUN: mlir-opt %s --canonicalize
// An infinite part of a `complex.constant` is printed without its type, and read as an integer.
// invalid in 14, 15, 16

func.func @f() -> complex<f64> {
  %r = complex.constant [0.0 : f64, 0x7FF0000000000000 : f64] : complex<f64>
  return %r : complex<f64>
}
