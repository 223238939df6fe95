// RUN: mlir-opt %s --remove-dead-values
// A shared output of `scf.forall` that no trip writes is taken to be dead, and its result becomes poison.
// refuted in 22

func.func @f(%t: tensor<4xi32>) -> tensor<4xi32> {
  %r = scf.forall (%i) in (2) shared_outs(%out = %t) -> tensor<4xi32> {
  }
  return %r : tensor<4xi32>
}
