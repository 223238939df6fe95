// RUN: mlir-opt %s --scf-forall-to-for
// A `forall` with shared outputs is replaced by loops that have no results.
// invalid in 22

func.func @f(%a: tensor<1xi32>, %b: tensor<4xi32>) -> tensor<4xi32> {
  %r = scf.forall (%i) in (4) shared_outs(%o = %b) -> tensor<4xi32> {
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %a into %o[%i] [1] [1] : tensor<1xi32> into tensor<4xi32>
    }
  }
  return %r : tensor<4xi32>
}
