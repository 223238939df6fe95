// RUN: mlir-opt %s --arith-unsigned-when-equivalent
// The range analysis reads the bounds of an `affine.for` as if they were constants.
// crash in 22

func.func @f(%n: index, %a: i32, %m: memref<8xi32>) {
  affine.for %i = 0 to 8 {
    affine.for %j = affine_map<(i) -> (i)>(%i) to %n {
      affine.store %a, %m[%j] : memref<8xi32>
    }
  }
  return
}
