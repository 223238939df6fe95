// RUN: mlir-opt %s --convert-arith-to-spirv --convert-func-to-spirv --reconcile-unrealized-casts
// Index casts to and from an emulated integer are dropped.
// refuted in 16 with the full conversion
// refuted in 19, 22, 24

func.func @f(%a: index) -> index {
  %n = arith.index_cast %a : index to i8
  %r = arith.index_castui %n : i8 to index
  return %r : index
}
