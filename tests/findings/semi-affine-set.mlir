// RUN: mlir-opt %s --affine-simplify-structures
// A set that divides by a symbol is taken to hold everywhere.
// refuted in 22

func.func @f(%i: index, %n: index, %a: i32, %b: i32) -> i32 {
  %r = affine.if affine_set<(i)[n] : (i floordiv n - 3 >= 0)>(%i)[%n] -> i32 {
    affine.yield %a : i32
  } else {
    affine.yield %b : i32
  }
  return %r : i32
}
