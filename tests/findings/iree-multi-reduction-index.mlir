// RUN: iree-opt %s '--pass-pipeline=builtin.module(func.func(iree-spirv-initial-vector-lowering))'
// A `multi_reduction` of indices.
// crash in 24

func.func @f(%v: vector<3xindex>, %acc: index) -> index {
  %r = vector.multi_reduction <mul>, %v, %acc [0] : vector<3xindex> to index
  return %r : index
}
