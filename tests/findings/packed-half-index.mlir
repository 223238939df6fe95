// RUN: mlir-opt %s --convert-memref-to-spirv --convert-arith-to-spirv --convert-func-to-spirv --reconcile-unrealized-casts
// Emulated f16, si8, ui8 and vector elements get a packed array and an unpacked index.
// refuted in 22, 24

#storage = #spirv.storage_class<StorageBuffer>
func.func @f(%m: memref<4xf16, #storage>) -> f16 {
  %i = arith.constant 1 : index
  %r = memref.load %m[%i] : memref<4xf16, #storage>
  return %r : f16
}
