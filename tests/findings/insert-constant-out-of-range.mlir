// RUN: mlir-opt %s --convert-vector-to-spirv --convert-arith-to-spirv --convert-func-to-spirv --reconcile-unrealized-casts
// `insert` at a dynamic position that is a constant out of range becomes a static `CompositeInsert`.
// invalid in 19, 22, 24

func.func @f(%a: i32, %b: vector<2xi32>) -> vector<2xi32> {
  %i = arith.constant 2 : index
  %r = vector.insert %a, %b[%i] : i32 into vector<2xi32>
  return %r : vector<2xi32>
}
