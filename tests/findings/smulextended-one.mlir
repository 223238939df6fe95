// RUN: iree-opt %s --canonicalize
// `SMulExtended` by 1 gets a high half of zero, even for a negative operand.
// refuted in 24

func.func @f(%a: i32) -> i32 {
  %one = spirv.Constant 1 : i32
  %p = spirv.SMulExtended %a, %one : !spirv.struct<(i32, i32)>
  %high = spirv.CompositeExtract %p[1 : i32] : !spirv.struct<(i32, i32)>
  return %high : i32
}
