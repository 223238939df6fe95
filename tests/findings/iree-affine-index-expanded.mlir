// RUN: iree-opt %s --iree-util-optimize-int-arithmetic
// An `affine.apply` becomes `arith` ops, although an `affine.store` needs it as an index.
// invalid in 24

func.func @f(%m: memref<4xi32>, %x: i32, %n: index) {
  affine.for %i = 0 to %n {
    %j = affine.apply affine_map<(i) -> (i mod 4)>(%i)
    affine.store %x, %m[%j] : memref<4xi32>
  }
  return
}
