// RUN: mlir-opt %s --convert-arith-to-spirv --convert-func-to-spirv --reconcile-unrealized-casts
// Integer arithmetic on i1 becomes integer instructions on booleans.
// invalid in 13, 14 with the full conversion
// invalid in 15, 16, 19, 22

func.func @f(%a: i1, %b: i1) -> i1 {
  %r = arith.subi %a, %b : i1
  return %r : i1
}
