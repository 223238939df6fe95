// RUN: iree-opt %s '--pass-pipeline=builtin.module(func.func(iree-codegen-vector-transfer-lowering))'
// The bound of `create_mask` is clamped only from above before it is cut to 32 bits.
// refuted in 24

func.func @f(%n: index) -> vector<4xi1> {
  %r = vector.create_mask %n : vector<4xi1>
  return %r : vector<4xi1>
}
