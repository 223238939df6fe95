// RUN: mlir-opt %s --test-vector-unrolling-patterns
// Unrolling a `contract` with a scalar result.
// crash in 15, 16, 19, 22
// crash in 24 with '--pass-pipeline=builtin.module(func.func(iree-spirv-initial-vector-lowering))'

func.func @f(%a: vector<4xi32>, %b: i32) -> i32 {
  %r = vector.contract {indexing_maps = [affine_map<(k) -> (k)>, affine_map<(k) -> (k)>, affine_map<(k) -> ()>], iterator_types = ["reduction"], kind = #vector.kind<add>} %a, %a, %b : vector<4xi32>, vector<4xi32> into i32
  return %r : i32
}
