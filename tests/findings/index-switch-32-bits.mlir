// RUN: mlir-opt %s --convert-scf-to-cf
// `scf.index_switch` compares only the low 32 bits.
// refuted in 22

func.func @f(%n: index, %a: i32, %b: i32) -> i32 {
  %r = scf.index_switch %n -> i32
  case 4294967296 {
    scf.yield %a : i32
  }
  default {
    scf.yield %b : i32
  }
  return %r : i32
}
