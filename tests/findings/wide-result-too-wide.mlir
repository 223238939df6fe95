// RUN: mlir-opt %s --arith-emulate-wide-int=widest-int-supported=32
// A vector of i128, which is too wide to emulate, is taken for a pair of halves.
// invalid in 16, 19

func.func @f(%a: vector<2xi64>) -> vector<2xi128> {
  %r = arith.extsi %a : vector<2xi64> to vector<2xi128>
  return %r : vector<2xi128>
}
