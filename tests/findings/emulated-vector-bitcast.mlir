// RUN: mlir-opt %s --convert-vector-to-spirv --convert-func-to-spirv --reconcile-unrealized-casts
// `vector.bitcast` of emulated lanes casts between different widths.
// invalid in 14 with the full conversion
// invalid in 15

func.func @f(%a: vector<4xi8>) -> vector<1xi32> {
  %r = vector.bitcast %a : vector<4xi8> to vector<1xi32>
  return %r : vector<1xi32>
}
