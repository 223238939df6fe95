// RUN: mlir-opt %s --convert-vector-to-spirv --convert-func-to-spirv --reconcile-unrealized-casts
// `insert` of an index into a 0-D vector.
// crash in 22, 24

func.func @f(%a: index, %b: vector<index>) -> vector<index> {
  %r = vector.insert %a, %b[] : index into vector<index>
  return %r : vector<index>
}
