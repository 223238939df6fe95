// RUN: mlir-opt %s --canonicalize
// Canonicalizing a `reduction` of a 0-D vector.
// crash in 16

func.func @f(%a: vector<i32>) -> i32 {
  %r = vector.reduction <add>, %a : vector<i32> into i32
  return %r : i32
}
