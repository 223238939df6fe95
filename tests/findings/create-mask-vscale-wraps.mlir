// RUN: mlir-opt %s --canonicalize
// A `create_mask` of `vscale` times a constant is taken to be full, although the product can wrap.
// refuted in 22, 24

func.func @f() -> vector<2xi1> {
  %most = arith.constant 9223372036854775807 : index
  %vscale = vector.vscale
  %n = arith.muli %vscale, %most : index
  %r = vector.create_mask %n : vector<2xi1>
  return %r : vector<2xi1>
}
