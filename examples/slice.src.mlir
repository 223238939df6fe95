func.func @upper_half(%v: vector<4xf32>) -> vector<2xf32> {
  %r = vector.extract_strided_slice %v {offsets = [2], sizes = [2], strides = [1]}
      : vector<4xf32> to vector<2xf32>
  return %r : vector<2xf32>
}
