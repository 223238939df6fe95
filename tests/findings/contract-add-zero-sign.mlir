// RUN: mlir-opt %s --canonicalize
// An `addf` folded into a `contract` that starts from 0.0 changes the sign of zero.
// refuted in 13, 14, 15, 16, 19, 22, 24

func.func @f(%a: vector<2xf32>, %b: vector<2xf32>, %c: f32) -> f32 {
  %z = arith.constant 0.0 : f32
  %d = vector.contract {indexing_maps = [affine_map<(k) -> (k)>, affine_map<(k) -> (k)>, affine_map<(k) -> ()>], iterator_types = ["reduction"], kind = #vector.kind<add>} %a, %b, %z : vector<2xf32>, vector<2xf32> into f32
  %r = arith.addf %d, %c : f32
  return %r : f32
}
