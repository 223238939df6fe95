// RUN: mlir-opt %s --test-affine-loop-unswitch
// An `affine.if` is hoisted above one whose result is used later.
// invalid in 22

func.func @f(%n: index, %a: i32, %m: memref<4xi32>) -> i32 {
  %r = affine.if affine_set<(n) : (n >= 0)>(%n) -> i32 {
    affine.yield %a : i32
  } else {
    affine.if affine_set<(n) : (n + 5 >= 0)>(%n) {
      affine.store %a, %m[0] : memref<4xi32>
    }
    affine.yield %a : i32
  }
  return %r : i32
}
