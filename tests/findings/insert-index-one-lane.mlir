// RUN: mlir-opt %s --convert-vector-to-spirv --convert-func-to-spirv --reconcile-unrealized-casts
// `insert` of an index into a one-lane vector becomes `CompositeInsert` on a scalar.
// invalid in 19, 22, 24

func.func @f(%a: index, %b: vector<1xindex>) -> vector<1xindex> {
  %r = vector.insert %a, %b[0] : index into vector<1xindex>
  return %r : vector<1xindex>
}
