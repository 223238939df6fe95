// RUN: mlir-opt %s --canonicalize
// Two `bitcast`s fold to their operand although its type differs.
// invalid in 14, 15, 16, 19

func.func @f(%a: f16) -> bf16 {
  %n = arith.bitcast %a : f16 to i16
  %r = arith.bitcast %n : i16 to bf16
  return %r : bf16
}
