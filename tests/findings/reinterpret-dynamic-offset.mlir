// RUN: mlir-opt %s --canonicalize
// A `reinterpret_cast` to offset 0 folds to its operand, whose dynamic offset may be another.
// refuted in 19, 22

func.func @f(%m: memref<2xi32, strided<[1], offset: ?>>, %i: index) -> i32 {
  %v = memref.reinterpret_cast %m to offset: [0], sizes: [2], strides: [1]
    : memref<2xi32, strided<[1], offset: ?>> to memref<2xi32, strided<[1], offset: ?>>
  %r = memref.load %v[%i] : memref<2xi32, strided<[1], offset: ?>>
  return %r : i32
}
