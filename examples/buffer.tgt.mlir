func.func @scale(%m: memref<?xi32>, %t: memref<3xi32>, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %k = memref.load %t[%c1] : memref<3xi32>
  scf.for %i = %c0 to %n step %c1 {
    %j = arith.andi %i, %c1 : index
    %v = memref.load %m[%j] : memref<?xi32>
    %w = arith.addi %v, %k : i32
    memref.store %w, %m[%i] : memref<?xi32>
  }
  return
}
