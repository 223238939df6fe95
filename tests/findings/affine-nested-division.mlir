// RUN: mlir-opt %s --canonicalize
// Simplifying a map that divides by one symbol three times.
// crash in 22

func.func @f(%n: index) -> index {
  %r = affine.apply affine_map<()[n] -> (((n ceildiv n) ceildiv n) ceildiv n)>()[%n]
  return %r : index
}
