// RUN: mlir-opt %s --convert-arith-to-spirv --convert-func-to-spirv --reconcile-unrealized-casts
// `sitofp` of an emulated integer does not extend its sign.
// refuted in 13, 14 with the full conversion
// refuted in 15, 16, 19, 22

func.func @f(%a: i32) -> f32 {
  %n = arith.trunci %a : i32 to i8
  %r = arith.sitofp %n : i8 to f32
  return %r : f32
}
