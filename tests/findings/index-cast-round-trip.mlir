// RUN: mlir-opt %s --canonicalize
// `index_cast` or `index_castui` to a narrower type and back is dropped.
// refuted in 13, 14, 15, 16, 19, 22

func.func @f(%a: index) -> index {
  %n = arith.index_cast %a : index to i16
  %r = arith.index_cast %n : i16 to index
  return %r : index
}
