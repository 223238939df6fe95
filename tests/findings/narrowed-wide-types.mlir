// RUN: mlir-opt %s --convert-std-to-spirv --convert-vector-to-spirv
// I64 and f64 are narrowed to 32 bits where the target lacks them.
// refuted in 13

func @f(%a: i64, %b: i64) -> i64 {
  %r = addi %a, %b : i64
  return %r : i64
}
