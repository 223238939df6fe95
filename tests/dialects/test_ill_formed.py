"""Ops that mean nothing, though MLIR's verifier takes them, are never refuted."""

import pytest
from support.buffer_pairs import function

import verify

ARGUMENTS = "%m: memref<8xi32>, %v: vector<2x2xi32>, %k: vector<2x2xi1>, %a: vector<2xi32>"
OPS = {
    "%r = memref.atomic_rmw minnumf %k1, %m[%c0] : (i32, M) -> i32": "error",
    "%r = vector.reduction <minimumf>, %a : vector<2xi32> into i32": "error",
    "%r = vector.multi_reduction <minimumf>, %v, %a [0] : vector<2x2xi32> to vector<2xi32>;"
    "vector.store %r, %m[%c0] : M, vector<2xi32>": "unsupported",
    "%f = arith.sitofp %a : vector<2xi32> to vector<2xf32>; %z = arith.constant 0.0 : f32;"
    "%r = vector.multi_reduction <xor>, %f, %z [0] : vector<2xf32> to f32;"
    "%b = arith.bitcast %r : f32 to i32; memref.store %b, %m[%c0] : M": "unsupported",
    "vector.store %v, %m[%c0] : M, vector<2x2xi32>": "unsupported",
    "affine.vector_store %v, %m[0] : M, vector<2x2xi32>": "unsupported",
    "vector.maskedstore %m[%c0], %k, %v : M, vector<2x2xi1>, vector<2x2xi32>": "unsupported",
}


@pytest.mark.parametrize("ops", OPS)
def test_a_source_without_a_meaning_has_no_wrong_target(ops):
    target = function(ARGUMENTS, "memref.store %k7, %m[%c0] : M")
    [result] = verify.check(function(ARGUMENTS, ops), lambda text: target).results
    assert result["verdict"] == OPS[ops]
