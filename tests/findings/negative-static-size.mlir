// RUN: mlir-opt %s --canonicalize
// A negative constant becomes a static size of a `view` or `reinterpret_cast`.
// invalid in 22

func.func @f(%m: memref<16xi8>, %i: index) -> memref<?xi16> {
  %n = arith.constant -3 : index
  %r = memref.view %m[%i][%n] : memref<16xi8> to memref<?xi16>
  return %r : memref<?xi16>
}
