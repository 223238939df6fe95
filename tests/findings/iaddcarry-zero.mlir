// RUN: mlir-opt %s --canonicalize
// `IAddCarry` of zero swaps the sum and the carry.
// refuted in 19, 22, 24

func.func @f(%a: i32) -> i32 {
  %z = spirv.Constant 0 : i32
  %s = spirv.IAddCarry %a, %z : !spirv.struct<(i32, i32)>
  %r = spirv.CompositeExtract %s[0 : i32] : !spirv.struct<(i32, i32)>
  return %r : i32
}
