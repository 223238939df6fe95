// RUN: mlir-opt %s --convert-index-to-spirv --convert-func-to-spirv --reconcile-unrealized-casts
// `index.casts` keeps a type that SPIR-V has no integer for, such as i1 or i2.
// invalid in 19, 22

func.func @f(%a: index) -> i1 {
  %r = index.casts %a : index to i1
  return %r : i1
}
