// RUN: mlir-opt %s '--test-emulate-narrow-int=arith-compute-bitwidth=1 memref-load-bitwidth=32'
// A `maskedstore` whose mask is an argument.
// crash in 22

func.func @f(%m: memref<8xi8>, %k: vector<4xi1>, %v: vector<4xi8>) {
  %z = arith.constant 0 : index
  vector.maskedstore %m[%z], %k, %v : memref<8xi8>, vector<4xi1>, vector<4xi8>
  return
}
