// RUN: mlir-opt %s '--test-emulate-narrow-int=arith-compute-bitwidth=1 memref-load-bitwidth=8'
// At a dynamic index, the mask of an i4 `maskedload` is packed as if the start were odd.
// refuted in 22

func.func @f(%a: vector<8xi4>, %n: index, %else: vector<3xi4>) -> vector<3xi4> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %i = arith.andi %n, %c1 : index
  %on = arith.constant dense<[false, true, false]> : vector<3xi1>
  %m = memref.alloc() : memref<8xi4>
  vector.store %a, %m[%c0] : memref<8xi4>, vector<8xi4>
  %r = vector.maskedload %m[%i], %on, %else : memref<8xi4>, vector<3xi1>, vector<3xi4> into vector<3xi4>
  return %r : vector<3xi4>
}
