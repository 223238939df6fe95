// RUN: mlir-opt %s '--test-emulate-narrow-int=arith-compute-bitwidth=1 memref-load-bitwidth=8'
// The padding of an i4 `transfer_read` is zero-extended to a byte, so every other lane gets 0.
// refuted in 22

func.func @f(%a: vector<2xi4>, %pad: i4) -> vector<4xi4> {
  %c0 = arith.constant 0 : index
  %m = memref.alloc() : memref<2xi4>
  vector.store %a, %m[%c0] : memref<2xi4>, vector<2xi4>
  %r = vector.transfer_read %m[%c0], %pad : memref<2xi4>, vector<4xi4>
  return %r : vector<4xi4>
}
