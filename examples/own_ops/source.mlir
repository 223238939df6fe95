func.func @average(%a: i8, %b: i8) -> i8 {
  %r = acme.average %a, %b : i8
  return %r : i8
}

func.func @reverse(%v: vector<4xf32>) -> vector<4xf32> {
  %r = acme.reverse %v : vector<4xf32>
  return %r : vector<4xf32>
}

func.func @scale(%x: i32) -> i32 {
  %r = acme.scale %x by 2 exact : i32
  return %r : i32
}

func.func @add_to(%x: i32, %m: memref<?xi32>, %i: index) {
  acme.add_to %x, %m[%i] : memref<?xi32>
  return
}
