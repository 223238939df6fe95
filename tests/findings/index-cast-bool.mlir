// RUN: mlir-opt %s --convert-arith-to-spirv --convert-func-to-spirv --reconcile-unrealized-casts
// `index_cast` of true gives 1, not -1.
// refuted in 22, 24

func.func @f(%a: i1) -> index {
  %r = arith.index_cast %a : i1 to index
  return %r : index
}
