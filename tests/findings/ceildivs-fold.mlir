// RUN: mlir-opt %s --canonicalize
// The `index.ceildivs` folder negates the lowest value.
// refuted in 16, 19, 22

func.func @f() -> index {
  %a = index.constant -9223372036854775808
  %b = index.constant 2
  %r = index.ceildivs %a, %b
  return %r : index
}
