// RUN: mlir-opt %s --test-vector-reduction-to-spirv-dot-prod
// A sum of products with an accumulator becomes `SDotAccSat`, which saturates where the source wraps.
// refuted in 22

func.func @f(%a: vector<4xi8>, %b: vector<4xi8>, %c: i32) -> i32 {
  %x = arith.extsi %a : vector<4xi8> to vector<4xi32>
  %y = arith.extsi %b : vector<4xi8> to vector<4xi32>
  %p = arith.muli %x, %y : vector<4xi32>
  %r = vector.reduction <add>, %p, %c : vector<4xi32> into i32
  return %r : i32
}
