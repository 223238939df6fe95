// RUN: mlir-opt %s --arith-emulate-wide-int=widest-int-supported=32
// A cast from an emulated 0-D vector of i64 takes its half as a scalar.
// invalid in 16, 19, 22

func.func @f(%a: vector<i64>) -> vector<i32> {
  %r = arith.trunci %a : vector<i64> to vector<i32>
  return %r : vector<i32>
}
