// RUN: mlir-opt %s --convert-vector-to-spirv --convert-func-to-spirv --reconcile-unrealized-casts
// A one-lane vector of an element type that SPIR-V lacks.
// crash in 16

func.func @f(%a: vector<1xi4>) -> i4 {
  %r = vector.reduction <add>, %a : vector<1xi4> into i4
  return %r : i4
}
