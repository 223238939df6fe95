// RUN: mlir-opt %s --convert-memref-to-spirv --convert-arith-to-spirv --convert-func-to-spirv --reconcile-unrealized-casts
// An access to a 0-D memref ignores its offset.
// refuted in 22, 24

#storage = #spirv.storage_class<StorageBuffer>
func.func @f(%m: memref<i32, strided<[], offset: 1>, #storage>) -> i32 {
  %r = memref.load %m[] : memref<i32, strided<[], offset: 1>, #storage>
  return %r : i32
}
