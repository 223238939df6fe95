// RUN: mlir-opt %s --convert-vector-to-spirv --convert-memref-to-spirv --convert-arith-to-spirv --convert-func-to-spirv --reconcile-unrealized-casts
// `vector.store` of i4 or index lanes.
// crash in 22

#storage = #spirv.storage_class<StorageBuffer>
func.func @f(%m: memref<4xi4, #storage>, %i: index, %v: vector<2xi4>) {
  vector.store %v, %m[%i] : memref<4xi4, #storage>, vector<2xi4>
  return
}
