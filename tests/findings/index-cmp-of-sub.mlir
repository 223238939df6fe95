// RUN: mlir-opt %s --canonicalize
// `a - b` against 0 becomes `a` against `b` under any predicate, although the difference can wrap.
// refuted in 19, 22

func.func @f(%a: index, %b: index) -> i1 {
  %z = index.constant 0
  %d = index.sub %a, %b
  %r = index.cmp ugt(%d, %z)
  return %r : i1
}
