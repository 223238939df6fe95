// RUN: mlir-opt %s --convert-vector-to-spirv --convert-func-to-spirv --reconcile-unrealized-casts
// `insert` at a dynamic position.
// crash in 19

func.func @f(%a: f32, %b: vector<4xf32>, %i: index) -> vector<4xf32> {
  %r = vector.insert %a, %b [%i] : f32 into vector<4xf32>
  return %r : vector<4xf32>
}
