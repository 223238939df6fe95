// Buffers and loops, in the forms that no strategy draws.

memref.global "private" @state : memref<2x3xi16> = uninitialized
memref.global "private" constant @table : memref<2x3xi16> = dense<[[1, -2, 3], [40, 500, -6000]]>

func.func @globals(%i: index, %j: index) -> i16 attributes {tries = "memref.global memref.get_global"} {
  %state = memref.get_global @state : memref<2x3xi16>
  %table = memref.get_global @table : memref<2x3xi16>
  %old = memref.load %state[%i, %j] : memref<2x3xi16>
  %new = memref.load %table[%i, %j] : memref<2x3xi16>
  memref.store %new, %state[%i, %j] : memref<2x3xi16>
  return %old : i16
}

func.func @freed(%a: memref<?xi8>, %b: memref<?xi8>) -> memref<?xi8> attributes {tries = "memref.dealloc memref.alloc"} {
  %c0 = arith.constant 0 : index
  %n = memref.dim %a, %c0 : memref<?xi8>
  %r = memref.alloc(%n) : memref<?xi8>
  memref.copy %a, %r : memref<?xi8> to memref<?xi8>
  memref.dealloc %b : memref<?xi8>
  return %r : memref<?xi8>
}

func.func @reduced(%m: memref<?xi32>, %n: index, %x: i32) -> i32 attributes {tries = "scf.parallel scf.reduce scf.reduce.return"} {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %r = scf.parallel (%i) = (%c1) to (%n) step (%c2) init (%x) -> i32 {
    %e = memref.load %m[%i] : memref<?xi32>
    scf.reduce(%e : i32) {
    ^bb0(%a: i32, %b: i32):
      %s = arith.muli %a, %b : i32
      scf.reduce.return %s : i32
    }
  }
  return %r : i32
}

func.func @shared(%t: tensor<6xi16>, %u: tensor<2xi16>, %n: index) -> tensor<6xi16>
    attributes {tries = "scf.forall scf.forall.in_parallel tensor.parallel_insert_slice"} {
  %r = scf.forall (%i) in (%n) shared_outs(%o = %t) -> tensor<6xi16> {
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %u into %o[%i] [2] [3] : tensor<2xi16> into tensor<6xi16>
    }
  }
  return %r : tensor<6xi16>
}

func.func @aligned(%m: memref<4xi32>, %i: index) -> i32 attributes {tries = "memref.assume_alignment_only"} {
  memref.assume_alignment %m, 16 : memref<4xi32>
  %x = memref.load %m[%i] : memref<4xi32>
  return %x : i32
}
