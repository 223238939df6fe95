// RUN: mlir-opt %s --affine-parallelize=parallel-reductions=1
// A `maxui` of signless integers becomes a reduction that the verifier of `affine.parallel` rejects.
// invalid in 22

func.func @f(%m: memref<4xi32>, %a: i32) -> i32 {
  %r = affine.for %i = 0 to 4 iter_args(%s = %a) -> i32 {
    %x = affine.load %m[%i] : memref<4xi32>
    %t = arith.maxui %s, %x : i32
    affine.yield %t : i32
  }
  return %r : i32
}
