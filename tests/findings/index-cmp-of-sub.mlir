// RUN: mlir-opt %s --canonicalize
// `a - b < 0` becomes `a < b`, although the difference can wrap.
// refuted in 19, 22

func.func @f(%a: index, %b: index) -> i1 {
  %z = index.constant 0
  %d = index.sub %a, %b
  %r = index.cmp slt(%d, %z)
  return %r : i1
}
