// Ops on tensors and buffers that show their meaning only together.
// Indices come from narrow arguments, so that many samples are in range.

func.func @plain(%all: vector<4x6xi16>, %v: vector<2x3xi16>, %a: i2, %b: i2) -> (vector<4x6xi16>, vector<3xi16>)
    attributes {tries = "vector.load vector.store"} {
  %c0 = arith.constant 0 : index
  %i = arith.index_castui %a : i2 to index
  %j = arith.index_castui %b : i2 to index
  %m = memref.alloca() : memref<4x6xi16>
  %p = arith.constant 7 : i16
  vector.transfer_write %all, %m[%c0, %c0] : vector<4x6xi16>, memref<4x6xi16>
  %old = vector.load %m[%j, %i] : memref<4x6xi16>, vector<3xi16>
  %row = vector.extract %v[1] : vector<3xi16> from vector<2x3xi16>
  vector.store %row, %m[%i, %j] : memref<4x6xi16>, vector<3xi16>
  %r = vector.transfer_read %m[%c0, %c0], %p : memref<4x6xi16>, vector<4x6xi16>
  return %r, %old : vector<4x6xi16>, vector<3xi16>
}

func.func @masked(%all: vector<6xi32>, %k: vector<4xi1>, %v: vector<4xi32>, %a: i2) -> (vector<4xi32>, vector<4xi32>, vector<6xi32>, vector<6xi32>)
    attributes {tries = "vector.maskedload vector.maskedstore vector.expandload vector.compressstore"} {
  %c0 = arith.constant 0 : index
  %i = arith.index_castui %a : i2 to index
  %m = memref.alloca() : memref<6xi32>
  vector.store %all, %m[%c0] : memref<6xi32>, vector<6xi32>
  %x = vector.maskedload %m[%i], %k, %v : memref<6xi32>, vector<4xi1>, vector<4xi32> into vector<4xi32>
  %y = vector.expandload %m[%i], %k, %v : memref<6xi32>, vector<4xi1>, vector<4xi32> into vector<4xi32>
  vector.maskedstore %m[%i], %k, %v : memref<6xi32>, vector<4xi1>, vector<4xi32>
  %r = vector.load %m[%c0] : memref<6xi32>, vector<6xi32>
  vector.compressstore %m[%i], %k, %x : memref<6xi32>, vector<4xi1>, vector<4xi32>
  %s = vector.load %m[%c0] : memref<6xi32>, vector<6xi32>
  return %x, %y, %r, %s : vector<4xi32>, vector<4xi32>, vector<6xi32>, vector<6xi32>
}

func.func @scattered(%all: vector<8xi32>, %k: vector<2xi1>, %v: vector<2xi32>, %at: vector<2xi3>) -> (vector<2xi32>, vector<8xi32>)
    attributes {tries = "vector.gather vector.scatter"} {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %j = arith.extsi %at : vector<2xi3> to vector<2xi32>
  %m = memref.alloca() : memref<8xi32>
  vector.store %all, %m[%c0] : memref<8xi32>, vector<8xi32>
  %x = vector.gather %m[%c4] [%j], %k, %v : memref<8xi32>, vector<2xi32>, vector<2xi1>, vector<2xi32> into vector<2xi32>
  vector.scatter %m[%c4] [%j], %k, %v : memref<8xi32>, vector<2xi32>, vector<2xi1>, vector<2xi32>
  %r = vector.load %m[%c0] : memref<8xi32>, vector<8xi32>
  return %x, %r : vector<2xi32>, vector<8xi32>
}

func.func @permuted_read(%t: tensor<3x2x4xi16>, %k: vector<2x3xi1>, %p: i16, %a: i2, %b: i2) -> vector<3x2x2xi16>
    attributes {tries = "vector.transfer_read"} {
  %c1 = arith.constant 1 : index
  %i = arith.index_castui %a : i2 to index
  %j = arith.index_castui %b : i2 to index
  %r = vector.transfer_read %t[%i, %c1, %j], %p, %k {permutation_map = affine_map<(a, b, c) -> (c, 0, a)>} : tensor<3x2x4xi16>, vector<3x2x2xi16>
  return %r : vector<3x2x2xi16>
}

func.func @permuted_write(%t: tensor<3x3x4xi16>, %v: vector<3x2x2xi16>, %k: vector<2x2x3xi1>, %a: i2, %b: i2) -> tensor<3x3x4xi16>
    attributes {tries = "vector.transfer_write"} {
  %i = arith.index_castui %a : i2 to index
  %j = arith.index_castui %b : i2 to index
  %r = vector.transfer_write %v, %t[%i, %j, %j], %k {permutation_map = affine_map<(a, b, c) -> (c, a, b)>} : vector<3x2x2xi16>, tensor<3x3x4xi16>
  return %r : tensor<3x3x4xi16>
}

func.func @under_masks(%t: tensor<5xi32>, %k: vector<4xi1>, %v: vector<4xi32>, %p: i32, %a: i2) -> (vector<4xi32>, tensor<5xi32>, i32, i32, i32)
    attributes {tries = "vector.mask vector.yield"} {
  %i = arith.index_castui %a : i2 to index
  %x = vector.mask %k { vector.transfer_read %t[%i], %p : tensor<5xi32>, vector<4xi32> } : vector<4xi1> -> vector<4xi32>
  %y = vector.mask %k { vector.transfer_write %v, %t[%i] : vector<4xi32>, tensor<5xi32> } : vector<4xi1> -> tensor<5xi32>
  %s = vector.mask %k { vector.reduction <add>, %v, %p : vector<4xi32> into i32 } : vector<4xi1> -> i32
  %l = vector.mask %k { vector.reduction <maxsi>, %v : vector<4xi32> into i32 } : vector<4xi1> -> i32
  %u = vector.mask %k { vector.reduction <minui>, %v : vector<4xi32> into i32 } : vector<4xi1> -> i32
  return %x, %y, %s, %l, %u : vector<4xi32>, tensor<5xi32>, i32, i32, i32
}

func.func @masked_products(%a: vector<2x3xi32>, %b: vector<3xi32>, %c: vector<2xi32>, %k: vector<2x3xi1>) -> (vector<2xi32>, vector<2x3xi32>, vector<3xi32>)
    attributes {tries = "vector.mask"} {
  %x = vector.mask %k { vector.contract {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (j)>, affine_map<(i, j) -> (i)>], iterator_types = ["parallel", "reduction"]} %a, %b, %c : vector<2x3xi32>, vector<3xi32> into vector<2xi32> } : vector<2x3xi1> -> vector<2xi32>
  %y = vector.mask %k { vector.outerproduct %c, %b, %a : vector<2xi32>, vector<3xi32> } : vector<2x3xi1> -> vector<2x3xi32>
  %z = vector.mask %k { vector.multi_reduction <xor>, %a, %b [0] : vector<2x3xi32> to vector<3xi32> } : vector<2x3xi1> -> vector<3xi32>
  return %x, %y, %z : vector<2xi32>, vector<2x3xi32>, vector<3xi32>
}

func.func @recast(%v: vector<2x4xi32>, %a: i1, %b: i2) -> i32
    attributes {tries = "vector.type_cast"} {
  %i = arith.index_castui %a : i1 to index
  %j = arith.index_castui %b : i2 to index
  %m = memref.alloca() {alignment = 64} : memref<2x4xi32>
  %whole = vector.type_cast %m : memref<2x4xi32> to memref<vector<2x4xi32>>
  memref.store %v, %whole[] : memref<vector<2x4xi32>>
  %r = memref.load %m[%i, %j] : memref<2x4xi32>
  return %r : i32
}

func.func @reshapes(%t: tensor<2x6xi16>, %a: i2) -> (tensor<4x3xi16>, tensor<3x4xi16>, index)
    attributes {tries = "tensor.expand_shape tensor.collapse_shape tensor.reshape tensor.rank"} {
  %c4 = arith.constant 4 : index
  %c3 = arith.constant 3 : index
  %c2 = arith.constant 2 : index
  %any = tensor.cast %t : tensor<2x6xi16> to tensor<2x?xi16>
  %e = tensor.expand_shape %any [[0], [1, 2]] output_shape [2, %c2, 3] : tensor<2x?xi16> into tensor<2x?x3xi16>
  %c = tensor.collapse_shape %e [[0, 1], [2]] : tensor<2x?x3xi16> into tensor<?x3xi16>
  %x = tensor.cast %c : tensor<?x3xi16> to tensor<4x3xi16>
  %shape = tensor.from_elements %c3, %c4 : tensor<2xindex>
  %y = tensor.reshape %t(%shape) : (tensor<2x6xi16>, tensor<2xindex>) -> tensor<3x4xi16>
  %n = tensor.rank %e : tensor<2x?x3xi16>
  return %x, %y, %n : tensor<4x3xi16>, tensor<3x4xi16>, index
}

func.func @laid_out(%s: tensor<2x1xi16>, %t: tensor<2x2xi16>, %a: i2) -> tensor<3x6xi16>
    attributes {tries = "tensor.concat tensor.pad"} {
  %low = arith.index_castui %a : i2 to index
  %c3 = arith.constant 3 : index
  %high = arith.subi %c3, %low : index
  %both = tensor.concat dim(1) %s, %t : (tensor<2x1xi16>, tensor<2x2xi16>) -> tensor<2x3xi16>
  %p = tensor.pad %both low[1, %low] high[0, %high] {
  ^bb0(%i: index, %j: index):
    %row = arith.muli %i, %c3 : index
    %sum = arith.addi %row, %j : index
    %e = arith.index_cast %sum : index to i16
    tensor.yield %e : i16
  } : tensor<2x3xi16> to tensor<3x?xi16>
  %r = tensor.cast %p : tensor<3x?xi16> to tensor<3x6xi16>
  return %r : tensor<3x6xi16>
}

func.func @generated(%t: tensor<2x3xi16>, %x: i16) -> (tensor<3x2xi16>, tensor<2xi16>)
    attributes {tries = "tensor.generate tensor.yield tensor.empty"} {
  %c1 = arith.constant 1 : index
  %r = tensor.generate {
  ^bb0(%i: index, %j: index):
    %e = tensor.extract %t[%j, %i] : tensor<2x3xi16>
    tensor.yield %e : i16
  } : tensor<3x2xi16>
  %none = tensor.empty() : tensor<2xi16>
  %one = tensor.insert %x into %none[%c1] : tensor<2xi16>
  return %r, %one : tensor<3x2xi16>, tensor<2xi16>
}
