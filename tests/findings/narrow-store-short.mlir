// RUN: mlir-opt %s '--test-emulate-narrow-int=arith-compute-bitwidth=1 memref-load-bitwidth=8'
// A `vector.store` that starts on a byte is taken to fill whole bytes.
// invalid in 22

func.func @f(%v: vector<3xi2>) -> i2 {
  %z = arith.constant 0 : index
  %m = memref.alloc() : memref<8xi2>
  vector.store %v, %m[%z] : memref<8xi2>, vector<3xi2>
  %r = memref.load %m[%z] : memref<8xi2>
  return %r : i2
}
