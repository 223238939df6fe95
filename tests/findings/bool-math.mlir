// RUN: mlir-opt %s --convert-math-to-spirv --convert-func-to-spirv --reconcile-unrealized-casts
// `absi` on i1 becomes an integer instruction on booleans.
// invalid in 16, 19, 22, 24

func.func @f(%a: i1) -> i1 {
  %r = math.absi %a : i1
  return %r : i1
}
