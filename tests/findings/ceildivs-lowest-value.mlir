// RUN: mlir-opt %s --convert-index-to-spirv --convert-func-to-spirv --reconcile-unrealized-casts
// `index.ceildivs` negates the lowest value, and its unselected quotient can overflow.
// refuted in 19, 22

func.func @f(%a: index) -> index {
  %b = index.constant 7
  %r = index.ceildivs %a, %b
  return %r : index
}
