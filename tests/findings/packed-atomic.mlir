// RUN: mlir-opt %s --convert-memref-to-spirv --convert-arith-to-spirv --convert-func-to-spirv --reconcile-unrealized-casts
// `atomic_rmw` on an emulated byte acts on the whole word at the byte's index.
// refuted in 22

#storage = #spirv.storage_class<StorageBuffer>
func.func @f(%m: memref<4xi8, #storage>, %a: i8) {
  %c0 = arith.constant 0 : index
  %r = memref.atomic_rmw addi %a, %m[%c0] : (i8, memref<4xi8, #storage>) -> i8
  return
}
