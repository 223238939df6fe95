// RUN: mlir-opt %s --convert-arith-to-spirv --convert-func-to-spirv --reconcile-unrealized-casts
// `index_cast` to i1 tests for zero instead of taking the low bit.
// refuted in 22, 24

func.func @f(%a: index) -> i1 {
  %r = arith.index_cast %a : index to i1
  return %r : i1
}
