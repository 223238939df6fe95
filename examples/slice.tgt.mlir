// A lowering with a slip: the second component should be 3.
spirv.func @upper_half(%v: vector<4xf32>) -> vector<2xf32> "None" {
  %r = spirv.VectorShuffle [2 : i32, 5 : i32] %v, %v : vector<4xf32>, vector<4xf32> -> vector<2xf32>
  spirv.ReturnValue %r : vector<2xf32>
}
