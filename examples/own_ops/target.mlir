// The sum overflows.
func.func @average(%a: i8, %b: i8) -> i8 {
  %one = arith.constant 1 : i8
  %sum = arith.addi %a, %b : i8
  %r = arith.shrui %sum, %one : i8
  return %r : i8
}

func.func @reverse(%v: vector<4xf32>) -> vector<4xf32> {
  %r = vector.shuffle %v, %v [3, 2, 1, 0] : vector<4xf32>, vector<4xf32>
  return %r : vector<4xf32>
}

// Right only because of `exact`: a division rounds towards zero.
func.func @scale(%x: i32) -> i32 {
  %four = arith.constant 4 : i32
  %r = arith.divsi %x, %four : i32
  return %r : i32
}

func.func @add_to(%x: i32, %m: memref<?xi32>, %i: index) {
  %old = memref.atomic_rmw addi %x, %m[%i] : (i32, memref<?xi32>) -> i32
  return
}
