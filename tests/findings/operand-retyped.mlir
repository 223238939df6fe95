// RUN: mlir-opt %s --convert-tensor-to-spirv --convert-vector-to-spirv --convert-func-to-spirv --reconcile-unrealized-casts
// An op that is not converted is given operands of the converted type.
// invalid in 13 with the full conversion
// invalid in 15, 16

func.func @f(%a: vector<1xi32>, %i: i32) -> i32 {
  %b = vector.bitcast %a : vector<1xi32> to vector<1xi32>
  %r = vector.extractelement %b[%i : i32] : vector<1xi32>
  return %r : i32
}
