// RUN: mlir-opt %s --convert-tensor-to-spirv --convert-vector-to-spirv --convert-math-to-spirv --convert-arith-to-spirv --convert-func-to-spirv --reconcile-unrealized-casts
// An i64 or f64 is narrowed to 32 bits where the target lacks it.
// refuted in 13 with the full conversion
// refuted in 15

func.func @f(%a: i64, %b: i64) -> i64 {
  %r = arith.addi %a, %b : i64
  return %r : i64
}
