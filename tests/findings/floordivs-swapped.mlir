// RUN: mlir-opt %s --convert-index-to-spirv --convert-func-to-spirv --reconcile-unrealized-casts
// `index.floordivs` selects the wrong one of its two quotients.
// refuted in 19, 22

func.func @f(%a: index) -> index {
  %b = index.constant 2
  %r = index.floordivs %a, %b
  return %r : index
}
