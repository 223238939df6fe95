// RUN: mlir-opt %s --canonicalize
// A slice of `create_mask` subtracts its offset from the bound, which can wrap.
// refuted in 22, 24

func.func @f(%a: index) -> vector<1xi1> {
  %m = vector.create_mask %a : vector<2xi1>
  %r = vector.extract_strided_slice %m {offsets = [1], sizes = [1], strides = [1]} : vector<2xi1> to vector<1xi1>
  return %r : vector<1xi1>
}
