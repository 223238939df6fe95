// RUN: mlir-opt %s --canonicalize
// Folding an empty `vector.mask` with a scalar pass-through.
// crash in 22

func.func @f(%m: vector<2xi1>, %a: f32, %b: f32) -> f32 {
  %r = vector.mask %m, %a { vector.yield %b : f32 } : vector<2xi1> -> f32
  return %r : f32
}
