// RUN: mlir-opt %s --lower-affine
// An affine `ceildiv` negates the lowest index.
// refuted in 22, 24

func.func @f(%a: index) -> index {
  %r = affine.apply affine_map<(i) -> (i ceildiv 7)>(%a)
  return %r : index
}
