// RUN: mlir-opt %s --convert-index-to-spirv --convert-func-to-spirv --reconcile-unrealized-casts
// `index.casts` to or from i1 becomes an integer conversion of a boolean.
// invalid in 19, 22

func.func @f(%a: index) -> i1 {
  %r = index.casts %a : index to i1
  return %r : i1
}
