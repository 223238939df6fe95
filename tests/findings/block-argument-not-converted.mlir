// RUN: mlir-opt %s --map-memref-spirv-storage-class --convert-scf-to-spirv --convert-cf-to-spirv --convert-vector-to-spirv --convert-memref-to-spirv --convert-arith-to-spirv --convert-func-to-spirv --reconcile-unrealized-casts
// The arguments of every block are converted, and the `cf` branches to them are not.
// invalid in 22

func.func @f(%a: index) -> index {
  cf.br ^next(%a : index)
^next(%r: index):
  return %r : index
}
