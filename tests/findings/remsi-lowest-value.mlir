// RUN: mlir-opt %s --convert-arith-to-spirv --convert-func-to-spirv --reconcile-unrealized-casts
// `remsi` of the lowest value gets the wrong sign.
// refuted in 13, 14 with the full conversion
// refuted in 15, 16, 19, 22, 24

func.func @f(%a: i32, %b: i32) -> i32 {
  %r = arith.remsi %a, %b : i32
  return %r : i32
}
