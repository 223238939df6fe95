// RUN: mlir-opt %s '--test-emulate-narrow-int=arith-compute-bitwidth=1 memref-load-bitwidth=8'
// A dynamic buffer of i4 gets its size in bytes rounded down, so its last element may lie outside.
// refuted in 19, 22

func.func @f(%n: index, %i: index, %x: i4) -> i4 {
  %m = memref.alloca(%n) : memref<?xi4>
  memref.store %x, %m[%i] : memref<?xi4>
  %r = memref.load %m[%i] : memref<?xi4>
  return %r : i4
}
