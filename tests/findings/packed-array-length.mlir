// RUN: mlir-opt %s --convert-memref-to-spirv --convert-arith-to-spirv --convert-func-to-spirv --reconcile-unrealized-casts
// The array for i1 or sub-byte elements is sized without the strides and the offset.
// refuted in 22, 24

#storage = #spirv.storage_class<StorageBuffer>
func.func @f(%m: memref<2xi1, strided<[4]>, #storage>, %i: index) -> i1 {
  %r = memref.load %m[%i] : memref<2xi1, strided<[4]>, #storage>
  return %r : i1
}
