// RUN: mlir-opt %s --convert-vector-to-spirv --convert-memref-to-spirv --convert-arith-to-spirv --convert-func-to-spirv --reconcile-unrealized-casts
// `vector.load` of one i1 loads it through a pointer to i32.
// invalid in 22, 24

#storage = #spirv.storage_class<StorageBuffer>
func.func @f(%m: memref<4xi1, #storage>, %i: index) -> vector<1xi1> {
  %r = vector.load %m[%i] : memref<4xi1, #storage>, vector<1xi1>
  return %r : vector<1xi1>
}
