"""What the tensor ops compute."""

import pytest
from support.vector_snippets import compare, gives

VALUES = [
    ("tensor.splat %nine : tensor<2xi32>", "[9, 9]"),
    ("splat %nine : tensor<2xi32>", "[9, 9]"),
    (
        "%x = tensor.splat %B : tensor<3xvector<2xi32>>;"
        "tensor.extract %x[%c2] : tensor<3xvector<2xi32>>",
        "[-5, 6]",
    ),
    (
        "%x = tensor.splat %f[%c3, %c4] : tensor<?x2x?xf32>;tensor.dim %x, %c2 : tensor<?x2x?xf32>",
        4,
    ),
    ("tensor.from_elements %c1, %c2, %c3, %c4 : tensor<2x2xindex>", "[[1, 2], [3, 4]]"),
    ("tensor.extract %T[%c1, %c0] : tensor<2x3xi32>", 4),
    ("tensor.insert %nine into %T[%c0, %c2] : tensor<2x3xi32>", "[[1, 2, 9], [4, 5, 6]]"),
    ("%x = tensor.cast %U : tensor<2xi32> to tensor<?xi32>; tensor.dim %x, %c0 : tensor<?xi32>", 2),
    ("tensor.extract_slice %T[%c1, 0] [1, 2] [1, 2] : tensor<2x3xi32> to tensor<2xi32>", "[4, 6]"),
    ("tensor.extract_slice %U[1] [2] [-1] : tensor<2xi32> to tensor<2xi32>", "[8, 7]"),
    (
        "tensor.insert_slice %U into %T[0, 1] [2, 1] [1, 1] : tensor<2xi32> into tensor<2x3xi32>",
        "[[1, 7, 3], [4, 8, 6]]",
    ),
    (
        "tensor.insert_slice %U into %T[1, 2] [1, 2] [1, -2] : tensor<2xi32> into tensor<2x3xi32>",
        "[[1, 2, 3], [8, 5, 7]]",
    ),
]


@pytest.mark.parametrize(("ops", "result"), VALUES)
def test_value(ops, result):
    assert gives(ops, result)


@pytest.mark.parametrize(
    "ops",
    [
        "tensor.extract %t[%c4] : tensor<4xf32>",
        "%x = ub.poison : index; tensor.extract %t[%x] : tensor<4xf32>",
        "tensor.insert %f into %t[%minus] : tensor<4xf32>",
        "tensor.splat %f[%minus] : tensor<?xf32>",
        "tensor.dim %t, %c1 : tensor<4xf32>",
        "%x = tensor.splat %f[%c3] : tensor<?xf32>;tensor.cast %x : tensor<?xf32> to tensor<4xf32>",
        "tensor.extract_slice %t[%c2] [2] [2] : tensor<4xf32> to tensor<2xf32>",
        "tensor.extract_slice %t[0] [5] [4611686018427387904] : tensor<4xf32> to tensor<5xf32>",
        "%x = tensor.splat %f[%c3] : tensor<?xf32>;"
        "tensor.insert_slice %x into %t[0] [%c2] [1] : tensor<?xf32> into tensor<4xf32>",
    ],
)
def test_undefined_behaviour(ops):
    assert compare(ops, ops).verdict == "vacuous"


def test_an_empty_slice_may_start_at_the_end():
    empty = "%x = tensor.extract_slice %t[%c4] [%c0] [1] : tensor<4xf32> to tensor<?xf32>;"
    assert gives(empty + "tensor.dim %x, %c0 : tensor<?xf32>", 0)


def test_a_huge_tensor_is_not_listed():
    type = "tensor<1000x1000x1000xf32>"
    splat = f"tensor.splat %f : {type}"
    written = f"%x = {splat}; tensor.insert %g into %x[%i, %j, %k] : {type}"
    assert compare(written.replace("%g", "%f"), splat).verdict == "proved"
    assert compare(written, splat).verdict == "refuted"


def test_a_dynamic_slice_goes_back_where_it_came_from():
    ops = (
        "%x = tensor.extract_slice %s[%i] [%j] [1] : tensor<?xf32> to tensor<?xf32>;"
        "tensor.insert_slice %x into %s[{}] [%j] [1] : tensor<?xf32> into tensor<?xf32>"
    )
    unchanged = "tensor.cast %s : tensor<?xf32> to tensor<?xf32>"
    assert compare(ops.format("%i"), unchanged).verdict == "proved"
    assert compare(ops.format("%k"), unchanged).verdict == "refuted"
