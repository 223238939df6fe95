// RUN: mlir-opt %s --convert-memref-to-spirv --convert-arith-to-spirv --convert-func-to-spirv --reconcile-unrealized-casts
// `reinterpret_cast` of a static memref counts its offset in whole arrays.
// refuted in 22, 24

#storage = #spirv.storage_class<CrossWorkgroup>
module attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.0, [Kernel, Addresses], []>, #spirv.resource_limits<>>} {
  func.func @f(%m: memref<4xi32, #storage>, %i: index) -> i32 {
    %v = memref.reinterpret_cast %m to offset: [1], sizes: [3], strides: [1] : memref<4xi32, #storage> to memref<3xi32, strided<[1], offset: 1>, #storage>
    %r = memref.load %v[%i] : memref<3xi32, strided<[1], offset: 1>, #storage>
    return %r : i32
  }
}
