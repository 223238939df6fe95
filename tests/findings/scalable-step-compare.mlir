// RUN: mlir-opt %s --canonicalize
// A comparison of a scalable `step` is folded as if `vscale` were 1.
// refuted in 22, 24

func.func @f() -> vector<[4]xi1> {
  %end = arith.constant dense<4> : vector<[4]xindex>
  %s = vector.step : vector<[4]xindex>
  %r = arith.cmpi uge, %s, %end : vector<[4]xindex>
  return %r : vector<[4]xi1>
}
