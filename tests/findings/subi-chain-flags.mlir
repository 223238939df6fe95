// RUN: mlir-opt %s --canonicalize
// Two `subi` with constants merge into an `addi` that keeps `nuw`, although the merged constant wraps.
// refuted in 22, 24

func.func @f(%a: index) -> index {
  %c3 = arith.constant 3 : index
  %c5 = arith.constant 5 : index
  %d = arith.subi %c5, %a overflow<nuw> : index
  %r = arith.subi %c3, %d overflow<nuw> : index
  return %r : index
}
