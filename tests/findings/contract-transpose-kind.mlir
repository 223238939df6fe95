// RUN: mlir-opt %s --test-vector-reduction-to-contract-patterns
// Folding a `transpose` into a `contract` resets its kind to `add`.
// refuted in 14, 15, 16, 19, 22

func.func @f(%a: vector<2xi32>, %b: vector<2xi32>, %c: i32) -> i32 {
  %t = vector.transpose %a, [0] : vector<2xi32> to vector<2xi32>
  %r = vector.contract {indexing_maps = [affine_map<(k) -> (k)>, affine_map<(k) -> (k)>, affine_map<(k) -> ()>], iterator_types = ["reduction"], kind = #vector.kind<mul>} %t, %b, %c : vector<2xi32>, vector<2xi32> into i32
  return %r : i32
}
