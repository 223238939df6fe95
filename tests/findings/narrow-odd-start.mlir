// RUN: mlir-opt %s '--test-emulate-narrow-int=arith-compute-bitwidth=1 memref-load-bitwidth=8'
// A load or masked store of whole bytes of i4 is taken to start on a byte.
// refuted in 22

func.func @f(%a: vector<4xi4>) -> vector<2xi4> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %m = memref.alloc() : memref<4xi4>
  vector.store %a, %m[%c0] : memref<4xi4>, vector<4xi4>
  %r = vector.load %m[%c1] : memref<4xi4>, vector<2xi4>
  return %r : vector<2xi4>
}
