"""When an access of a vector is defined, and what masks and scalable axes do."""

import pytest
from support.helpers import decide
from support.shaped_snippets import LOAD, MASKED, READ, SCATTERED, then_load, under_mask
from support.vector_snippets import compare, function, gives

import verify

NONE = "%no = vector.constant_mask [0] : vector<4xi1>"
SOME = "%some = arith.constant dense<[true, false, true, false]> : vector<4xi1>"
MATRIX = "tensor<2x3xi32>"


def read(index, result, more=""):
    return f"vector.transfer_read %T[{index}], %nine {more} : {MATRIX}, vector<{result}xi32>"


def mapped(results):
    return f"{{permutation_map = affine_map<(a, b) -> ({results})>}}"


@pytest.mark.parametrize(
    ("ops", "literal"),
    [
        (read("%c1, %c1", "4"), "[5, 6, 9, 9]"),
        (read("%c0, %c4", "2"), "[9, 9]"),
        (read("%c0, %c1", "2x3", mapped("b, a")), "[[2, 5, 9], [3, 6, 9]]"),
        (read("%c0, %c2", "2x2", mapped("a, 0")), "[[3, 3], [6, 6]]"),
        (f"{SOME};" + read("%c0, %c0", "4", ", %some"), "[1, 9, 3, 9]"),
        (
            f"{SOME};" + under_mask(read("%c1, %c0", "4"), "vector<4xi32>", "%some, %A"),
            "[4, 2, 6, 4]",
        ),
        (
            f"vector.transfer_write %B, %T[%c1, %c2] {mapped('a')} : vector<2xi32>, {MATRIX}",
            "[[1, 2, 3], [4, 5, -5]]",
        ),
        (
            f"{SOME};"
            + under_mask("vector.reduction <mul>, %A : vector<4xi32> into i32", "i32", "%some"),
            "3",
        ),
        (
            f"{NONE};"
            + under_mask("vector.reduction <and>, %A : vector<4xi32> into i32", "i32", "%no"),
            "-1",
        ),
    ],
)
def test_values(ops, literal):
    assert gives(ops, literal)


@pytest.mark.parametrize(
    "ops",
    [
        read("%c0, %minus", "2"),
        read("%c2, %c0", "2"),
        read("%c2, %c4", "2"),
        read("%c0, %c2", "2", "{in_bounds = [true]}"),
        "vector.load %rows[%c0, %c1] : memref<2x4xf32>, vector<4xf32>",
        then_load(
            "%same = arith.constant dense<0> : vector<4xi32>; "
            + SOME
            + f"; vector.scatter %m[%i] [%same], %some, %v : memref<?xf32>, {SCATTERED}"
        ),
    ],
)
def test_undefined(ops):
    assert compare(ops, ops).verdict == "vacuous"


@pytest.mark.parametrize(
    "access",
    [
        f"vector.maskedload %m[%i], %no, %v : {MASKED} into vector<4xf32>",
        f"vector.expandload %m[%i], %no, %v : {MASKED} into vector<4xf32>",
        f"vector.gather %m[%i] [%ints], %no, %v : memref<?xf32>, {SCATTERED} into vector<4xf32>",
        under_mask(READ.replace(" :", " {in_bounds = [true]} :"), "vector<4xf32>", "%no, %v"),
    ],
)
def test_a_lane_that_is_off_makes_no_access(access):
    same = "vector.shape_cast %v : vector<4xf32> to vector<4xf32>"
    assert compare(same, f"{NONE}; {access}").verdict == "proved"


def test_a_transfer_may_not_become_a_load():
    assert compare(LOAD, READ).verdict == "proved"
    assert compare(READ, LOAD).witness["kind"] == "undefined behaviour"


def test_a_transfer_may_be_split_although_its_end_could_overflow():
    half = "vector.transfer_read %m[{}], %f : memref<?xf32>, vector<2xf32>"
    halves = (
        f"%low = {half.format('%i')}; %next = arith.addi %i, %c2 overflow<nsw> : index;"
        f"%high = {half.format('%next')};"
        "vector.shuffle %low, %high [0, 1, 2, 3] : vector<2xf32>, vector<2xf32>"
    )
    assert compare(READ, halves).verdict == "proved"


def test_a_mask_does_not_reach_into_the_tensor_that_is_read():
    sums = """%sums = tensor.generate { ^bb0(%x: index):
      %sum = vector.reduction <add>, %A : vector<4xi32> into i32
      tensor.yield %sum : i32 } : tensor<4xi32>"""
    reads = "vector.transfer_read %sums[%c0], %nine : tensor<4xi32>, vector<4xi32>"
    assert gives(f"{SOME}; {sums}; {under_mask(reads, 'vector<4xi32>', '%some')}", "[10, 9, 10, 9]")


def test_a_lane_that_is_off_does_not_poison_a_reduction():
    maximum = "vector.reduction <maxnumf>, %v, %f {} : vector<4xf32> into f32"
    plain, flagged = (under_mask(maximum.format(x), "f32") for x in ("", "fastmath<nnan>"))
    assert compare(flagged, plain).verdict == "proved"
    sum_of_none = under_mask(
        "vector.reduction <add>, %v, %f : vector<4xf32> into f32", "f32", "%no"
    )
    assert compare(f"{NONE}; {sum_of_none}", "arith.bitcast %f : f32 to f32").verdict == "proved"


STEPS = "%steps = vector.step : vector<[2]xindex>"


def test_scalable_vectors_are_tested_up_to_a_bound():
    full = "%scale = vector.vscale; %all = arith.muli %scale, %c2 : index"
    outcome = compare(
        f"{full}; vector.create_mask %all : vector<[2]xi1>",
        "vector.constant_mask [2] : vector<[2]xi1>",
    )
    assert (outcome.verdict, outcome.bound) == ("tested", {"vscale": [1, 2, 4]})


def test_a_fault_at_one_vscale_refutes():
    outcome = compare(
        "vector.create_mask %c4 : vector<[2]xi1>", "arith.constant dense<true> : vector<[2]xi1>"
    )
    assert (outcome.verdict, outcome.witness["vscale"], outcome.witness["lane"]) == (
        "refuted",
        4,
        4,
    )


def test_only_a_scalable_part_has_a_scaled_position():
    def first_of(part):
        taken = f"%part = vector.scalable.extract %steps[1] : {part} from vector<[2]xindex>"
        return f"{STEPS}; {taken}; vector.extract %part[0] : index from {part}"

    assert compare(first_of("vector<[1]xindex>"), "vector.vscale").bound
    assert compare(first_of("vector<1xindex>"), "arith.constant 1 : index").bound


def test_a_fixed_vector_cannot_carry_a_scalable_one():
    source, target = (function(f"vector.step : vector<{n}xindex>") for n in ("[2]", "2"))
    assert decide(source, target).verdict == "invalid"


def test_the_built_in_rewriter_declines_scalable_vectors():
    [result] = verify.check(function("arith.addf %long, %long : vector<[4]xf32>")).results
    assert result["verdict"] == "declined"
