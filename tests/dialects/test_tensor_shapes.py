"""Reshapes, padding and tensors that a region computes, static and dynamic."""

import pytest
from support.helpers import decide
from support.vector_snippets import compare, gives

MATRIX, ANY = "tensor<2x3xi32>", "tensor<?xf32>"


def body(*lines, axes=1):
    arguments = ", ".join(f"%{name}: index" for name in "xy"[:axes])
    return f"{{ ^bb0({arguments}):\n" + "\n".join(lines) + "\n}"


def padded(source, low, high, value="%f"):
    region = body(f"tensor.yield {value} : f32")
    return f"tensor.pad {source} low[{low}] high[{high}] {region} : {ANY} to {ANY}"


NUMBERED = body("%e = arith.index_cast %y : index to i32", "tensor.yield %e : i32", axes=2)
SPOTS = "%at = arith.constant dense<[[2], [0]]> : tensor<2x1xindex>"


@pytest.mark.parametrize(
    ("ops", "literal"),
    [
        (f"tensor.rank %T : {MATRIX}", "2"),
        (f"tensor.collapse_shape %T [[0, 1]] : {MATRIX} into tensor<6xi32>", "[1, 2, 3, 4, 5, 6]"),
        ("tensor.expand_shape %U [[0, 1]] : tensor<2xi32> into tensor<2x1xi32>", "[[7], [8]]"),
        (
            "%shape = tensor.from_elements %c3, %c2 : tensor<2xindex>;"
            f"tensor.reshape %T(%shape) : ({MATRIX}, tensor<2xindex>) -> tensor<3x2xi32>",
            "[[1, 2], [3, 4], [5, 6]]",
        ),
        (
            f"tensor.concat dim(1) %T, %T : ({MATRIX}, {MATRIX}) -> tensor<2x6xi32>",
            "[[1, 2, 3, 1, 2, 3], [4, 5, 6, 4, 5, 6]]",
        ),
        (
            f"tensor.pad %T low[0, 1] high[0, %c1] {NUMBERED} : {MATRIX} to tensor<2x5xi32>",
            "[[0, 1, 2, 3, 4], [0, 4, 5, 6, 4]]",
        ),
        (f"tensor.generate {NUMBERED} : {MATRIX}", "[[0, 1, 2], [0, 1, 2]]"),
        (
            f"{SPOTS}; tensor.gather %T[%at] gather_dims([1])"
            f" : ({MATRIX}, tensor<2x1xindex>) -> tensor<2x2xi32>",
            "[[3, 6], [1, 4]]",
        ),
        (
            f"{SPOTS}; %part = arith.constant dense<[[7, 8], [9, 0]]> : tensor<2x2xi32>;"
            "tensor.scatter %part into %T[%at] scatter_dims([1]) unique"
            f" : (tensor<2x2xi32>, {MATRIX}, tensor<2x1xindex>) -> {MATRIX}",
            "[[9, 2, 7], [0, 5, 8]]",
        ),
    ],
)
def test_values(ops, literal):
    assert gives(ops, literal)


def test_an_empty_tensor_is_poison():
    empty, splat = "tensor.empty(%i) : " + ANY, "tensor.splat %f[%i] : " + ANY
    assert compare(empty, splat).verdict == "proved"
    assert compare(splat, empty).witness["kind"] == "poison"


def test_a_collapse_undoes_an_expansion_of_any_sizes():
    both = (
        f"%e = tensor.expand_shape %s [[0, 1]] output_shape [%i, %j] : {ANY} into tensor<?x?xf32>;"
        f"tensor.collapse_shape %e [[0, 1]] : tensor<?x?xf32> into {ANY}"
    )
    same = f"tensor.cast %s : {ANY} to {ANY}"
    assert compare(both, same).verdict == "proved"
    assert compare(same, both).witness["kind"] == "undefined behaviour"


def test_paddings_add_up_only_with_one_value():
    twice = f"%x0 = {padded('%s', 1, '%i')}; {padded('%x0', 2, 0)}"
    assert compare(twice, padded("%s", 3, "%i")).verdict == "proved"
    assert compare(twice, padded("%s", "%i", 3)).verdict == "refuted"
    assert compare(twice, padded("%s", 3, "%i", "%g")).verdict == "refuted"


def test_a_concatenation_of_dynamic_tensors():
    def joined(first, second):
        concat = f"tensor.concat dim(0) {first}, {second} : ({ANY}, {ANY}) -> {ANY}"
        return f"%a = tensor.splat %f[%c3] : {ANY}; {concat}"

    assert compare(joined("%a", "%s"), padded("%s", 3, 0)).verdict == "proved"
    assert compare(joined("%s", "%a"), padded("%s", 3, 0)).verdict == "refuted"


READS = body("%e = tensor.extract %t[%x] : tensor<4xf32>", "tensor.yield %e : f32")


def test_a_region_is_undefined_for_elements_that_nobody_reads():
    first = "tensor.extract %t[%c0] : tensor<4xf32>"
    for size, verdict in ((4, "proved"), (5, "refuted")):
        type = f"tensor<{size}xf32>"
        generated = f"%a = tensor.generate {READS} : {type}; tensor.extract %a[%c0] : {type}"
        assert compare(first, generated).verdict == verdict


def test_a_padding_runs_only_outside_the_source():
    def pad(low, high):
        return f"tensor.pad %t low[{low}] high[{high}] {READS} : tensor<4xf32> to tensor<5xf32>"

    assert compare(pad(1, 0), pad(1, 0)).verdict == "proved"
    assert compare(pad(0, 1), pad(0, 1)).verdict == "vacuous"


def test_a_dynamic_region_that_may_be_undefined_is_unsupported():
    generated = f"tensor.generate %i {READS} : {ANY}"
    assert "whose region may be undefined" in compare(generated, generated).reason


def test_a_region_with_an_effect_is_unsupported():
    stores = body("memref.store %f, %m[%x] : memref<?xf32>", "tensor.yield %f : f32")
    generated = f"tensor.generate {stores} : tensor<2xf32>"
    assert "whose region has an effect" in compare(generated, generated).reason


def test_a_forall_gathers_its_slices():
    def function(lines):
        return f"func.func @f(%t: tensor<4xf32>, %u: tensor<4xf32>) -> tensor<4xf32> {{ {lines} }}"

    def tiled(trips):
        return function(f"""
          %r = scf.forall (%i) in ({trips}) shared_outs(%o = %u) -> tensor<4xf32> {{
            %part = tensor.extract_slice %t[%i] [2] [2] : tensor<4xf32> to tensor<2xf32>
            scf.forall.in_parallel {{
              tensor.parallel_insert_slice %part into %o[%i] [2] [2]
                : tensor<2xf32> into tensor<4xf32>
            }}
          }}
          return %r : tensor<4xf32>""")

    assert decide(tiled(2), function("return %t : tensor<4xf32>")).verdict == "proved"
    assert decide(tiled(1), function("return %t : tensor<4xf32>")).verdict == "refuted"
