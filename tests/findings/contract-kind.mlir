// RUN: mlir-opt %s --test-vector-contraction-lowering
// Lowering a `contract` to a reduction adds, whatever its kind.
// refuted in 13 with --test-vector-contraction-conversion
// refuted in 14, 15

func.func @f(%a: vector<2xi32>, %b: vector<2xi32>, %c: i32) -> i32 {
  %r = vector.contract {indexing_maps = [affine_map<(k) -> (k)>, affine_map<(k) -> (k)>, affine_map<(k) -> ()>], iterator_types = ["reduction"], kind = #vector.kind<mul>} %a, %b, %c : vector<2xi32>, vector<2xi32> into i32
  return %r : i32
}
