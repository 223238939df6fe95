// RUN: mlir-opt %s --canonicalize
// Folding an `insert` into a constant, at a dynamic position of -1, never ends.
// crash in 22

func.func @f() -> vector<4xi32> {
  %v = arith.constant dense<[1, 2, 3, 4]> : vector<4xi32>
  %x = arith.constant 7 : i32
  %i = arith.constant -1 : index
  %r = vector.insert %x, %v [%i] : i32 into vector<4xi32>
  return %r : vector<4xi32>
}
