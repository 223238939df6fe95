// RUN: mlir-opt %s --convert-arith-to-spirv --convert-func-to-spirv --reconcile-unrealized-casts
// `bitcast` of an emulated f16 takes the bits of its f32 carrier.
// refuted in 15, 16 with the full conversion
// refuted in 19, 22, 24

func.func @f(%a: f16) -> i16 {
  %r = arith.bitcast %a : f16 to i16
  return %r : i16
}
