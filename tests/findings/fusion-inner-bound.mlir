// RUN: mlir-opt %s --affine-loop-fusion
// Fusion swaps two loops although the inner bound uses the outer counter.
// invalid in 22, 24

func.func @f(%m: memref<4xi32>, %a: i32, %b: i32, %n: index) {
  affine.for %i = 0 to 2 {
    affine.store %a, %m[3] : memref<4xi32>
  }
  affine.for %i = 0 to min affine_map<()[n] -> (n, 2)>()[%n] {
    affine.for %j = affine_map<(i) -> (i)>(%i) to 4 {
      affine.store %b, %m[%j] : memref<4xi32>
    }
  }
  return
}
