// RUN: iree-opt %s '--pass-pipeline=builtin.module(func.func(iree-spirv-initial-vector-lowering))'
// A scalable transfer is unrolled as if it were fixed.
// invalid in 24

module attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader], []>, #spirv.resource_limits<>>} {
  func.func @f(%m: memref<64xi32>, %i: index, %v: vector<[8]xi32>) {
    vector.transfer_write %v, %m[%i] : vector<[8]xi32>, memref<64xi32>
    return
  }
}
