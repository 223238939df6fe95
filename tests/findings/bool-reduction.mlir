// RUN: mlir-opt %s --convert-vector-to-spirv --convert-func-to-spirv --reconcile-unrealized-casts
// A `reduction` of i1 becomes integer instructions on booleans.
// invalid in 15, 16, 19, 22, 24

func.func @f(%a: vector<2xi1>) -> i1 {
  %r = vector.reduction <add>, %a : vector<2xi1> into i1
  return %r : i1
}
