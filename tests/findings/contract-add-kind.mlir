// RUN: mlir-opt %s --canonicalize
// An `addi` is folded into the accumulator of a `contract` whose kind is not `add`.
// refuted in 22, 24

func.func @f(%a: vector<2xi32>, %b: vector<2xi32>, %c: i32) -> i32 {
  %z = arith.constant 0 : i32
  %p = vector.contract {indexing_maps = [affine_map<(k) -> (k)>, affine_map<(k) -> (k)>, affine_map<(k) -> ()>], iterator_types = ["reduction"], kind = #vector.kind<maxsi>} %a, %b, %z : vector<2xi32>, vector<2xi32> into i32
  %r = arith.addi %p, %c : i32
  return %r : i32
}
