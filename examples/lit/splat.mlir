// RUN: lanewise check %s --tool mlir-opt-22 --passes=--convert-vector-to-spirv --require-proof

func.func @splat(%x: f32) -> vector<4xf32> {
  %r = vector.broadcast %x : f32 to vector<4xf32>
  return %r : vector<4xf32>
}
