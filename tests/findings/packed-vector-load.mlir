// RUN: mlir-opt %s --convert-vector-to-spirv --convert-memref-to-spirv --convert-arith-to-spirv --convert-func-to-spirv --reconcile-unrealized-casts
// `vector.load` and `vector.store` of emulated lanes take a whole word for each lane.
// refuted in 22, 24

#storage = #spirv.storage_class<StorageBuffer>
func.func @f(%m: memref<8xi8, #storage>) -> vector<2xi8> {
  %i = arith.constant 0 : index
  %r = vector.load %m[%i] : memref<8xi8, #storage>, vector<2xi8>
  return %r : vector<2xi8>
}
