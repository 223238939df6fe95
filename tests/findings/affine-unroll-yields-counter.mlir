// RUN: mlir-opt %s '--pass-pipeline=builtin.module(func.func(affine-loop-unroll{unroll-factor=2}))'
// An unrolled loop that yields its counter yields that of the first copy.
// refuted in 22, 24

func.func @f(%a: index) -> index {
  %r = affine.for %i = 0 to 4 iter_args(%s = %a) -> index {
    %unused = arith.addi %i, %i : index
    affine.yield %i : index
  }
  return %r : index
}
