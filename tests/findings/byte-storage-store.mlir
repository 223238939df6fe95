// RUN: mlir-opt %s --convert-memref-to-spirv --convert-arith-to-spirv --convert-func-to-spirv --reconcile-unrealized-casts
// A narrow store has the wrong type where the environment has only one of its storage and
// its arithmetic.
// invalid in 22, 24

#storage = #spirv.storage_class<StorageBuffer>
module attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.5, [Shader, StorageBuffer8BitAccess], [SPV_KHR_storage_buffer_storage_class, SPV_KHR_8bit_storage]>, #spirv.resource_limits<>>} {
  func.func @f(%m: memref<4xi8, #storage>, %i: index, %a: i8) {
    memref.store %a, %m[%i] : memref<4xi8, #storage>
    return
  }
}
