// mlir-opt-22 gets this wrong when %a is the lowest i32.
func.func @remainder(%a: i32, %b: i32) -> i32 {
  %r = arith.remsi %a, %b : i32
  return %r : i32
}
