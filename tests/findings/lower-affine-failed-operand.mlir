// RUN: mlir-opt %s --lower-affine
// The expansion of a `mod` by zero fails, and a division around it uses the missing value.
// crash in 22, 24

func.func @f(%i: index) -> index {
  %r = affine.apply affine_map<(i) -> ((i mod 0) ceildiv 4)>(%i)
  return %r : index
}
