"""What the vector ops compute."""

import pytest
from support.vector_snippets import compare, contraction, gives

STRICT = {"assumptions": frozenset()}
NAN = "0x7FC00000"
DOT = contraction("i,i,", "r")


def floats(*values):
    return f"%x = arith.constant dense<[{', '.join(map(str, values))}]> : vector<2xf32>;"


VALUES = [
    ("vector.splat %nine : vector<2xi32>", "[9, 9]"),
    ("splat %nine : vector<2xi32>", "[9, 9]"),
    ("vector.broadcast %B : vector<2xi32> to vector<2x2xi32>", "[[-5, 6], [-5, 6]]"),
    (
        "%x = vector.shape_cast %B : vector<2xi32> to vector<2x1xi32>;"
        "vector.broadcast %x : vector<2x1xi32> to vector<2x2xi32>",
        "[[-5, -5], [6, 6]]",
    ),
    ("vector.extract %M[1] : vector<3xi32> from vector<2x3xi32>", "[4, 5, 6]"),
    ("vector.extract %M[%c1, 0] : i32 from vector<2x3xi32>", "4"),
    ("vector.extract %M[0, 2] : vector<2x3xi32>", "3"),
    ("vector.insert %nine, %M[1, %c0] : i32 into vector<2x3xi32>", "[[1, 2, 3], [9, 5, 6]]"),
    ("vector.extractelement %A[%c2 : index] : vector<4xi32>", "3"),
    ("vector.insertelement %nine, %A[%c3 : index] : vector<4xi32>", "[1, 2, 3, 9]"),
    (
        "vector.extract_strided_slice %M {offsets = [0, 1], sizes = [2, 2], strides = [1, 1]}"
        " : vector<2x3xi32> to vector<2x2xi32>",
        "[[2, 3], [5, 6]]",
    ),
    (
        "vector.insert_strided_slice %B, %M {offsets = [1, 1], strides = [1]}"
        " : vector<2xi32> into vector<2x3xi32>",
        "[[1, 2, 3], [4, -5, 6]]",
    ),
    ("vector.shuffle %A, %B [5, 0, 4] : vector<4xi32>, vector<2xi32>", "[6, 1, -5]"),
    ("vector.shuffle %M, %M [3] : vector<2x3xi32>, vector<2x3xi32>", "[[4, 5, 6]]"),
    (
        "%x = vector.splat %nine : vector<2xi32>;"
        "vector.interleave %B, %x : vector<2xi32> -> vector<4xi32>",
        "[-5, 9, 6, 9]",
    ),
    ("%x, %r = vector.deinterleave %A : vector<4xi32> -> vector<2xi32>", "[2, 4]"),
    (
        "%x, %y = vector.to_elements %B : vector<2xi32>;"
        "vector.from_elements %y, %nine, %x : vector<3xi32>",
        "[6, 9, -5]",
    ),
    ("vector.bitcast %B : vector<2xi32> to vector<4xi16>", "[-5, -1, 6, 0]"),
    ("vector.shape_cast %M : vector<2x3xi32> to vector<3x2xi32>", "[[1, 2], [3, 4], [5, 6]]"),
    (
        "%x = vector.shape_cast %M : vector<2x3xi32> to vector<1x2x3xi32>;"
        "vector.transpose %x, [2, 0, 1] : vector<1x2x3xi32> to vector<3x1x2xi32>",
        "[[[1, 4]], [[2, 5]], [[3, 6]]]",
    ),
    ("vector.step : vector<3xindex>", "[0, 1, 2]"),
    ("vector.constant_mask [1, 2] : vector<2x3xi1>", "[[1, 1, 0], [0, 0, 0]]"),
    ("vector.constant_mask [1] : vector<i1>", "true"),
    ("vector.create_mask %c4, %c1 : vector<2x2xi1>", "[[1, 0], [1, 0]]"),
    ("vector.create_mask %minus : vector<2xi1>", "false"),
    *(
        (f"vector.reduction {kind}, %B : vector<2xi32> into i32", result)
        for kind, result in {
            **{"<add>": 1, "<mul>": -30, "<and>": 2, "<or>": -1, "<xor>": -3},
            **{"<minsi>": -5, "<maxsi>": 6, "<minui>": 6, "<maxui>": -5, '"min"': -5, '"max"': 6},
        }.items()
    ),
    ("vector.reduction <mul>, %A, %nine : vector<4xi32> into i32", "216"),
    *(
        (floats(*lanes) + f"vector.reduction <{kind}>, %x : vector<2xf32> into f32", result)
        for kind, lanes, result in [
            ("maxnumf", (NAN, 2.0), 2.0),
            ("minnumf", (3.0, 2.0), 2.0),
            ("maximumf", (NAN, 2.0), NAN),
            ("minimumf", (0.0, -0.0), -0.0),
            ("maxf", (NAN, 2.0), NAN),
            ("add", (-0.0, -0.0), -0.0),
        ]
    ),
    (
        "%big = arith.constant 16777216.0 : f32;"
        + floats(1.0, 1.0)
        + "vector.reduction <add>, %x, %big : vector<2xf32> into f32",
        "16777216.0",
    ),
    ("vector.multi_reduction <add>, %M, %B [1] : vector<2x3xi32> to vector<2xi32>", "[1, 21]"),
    *(
        (f"{names} = vector.scan <add>, %M, %B {how} : vector<2x3xi32>, vector<2xi32>", value)
        for names, how, value in [
            ("%r, %x", "{inclusive = true, reduction_dim = 1}", "[[1, 3, 6], [4, 9, 15]]"),
            ("%r, %x", "reduction_dim = 1, inclusive = false", "[[-5, -4, -2], [6, 10, 15]]"),
            ("%x, %r", "{inclusive = false, reduction_dim = 1}", "[-2, 15]"),
        ]
    ),
    ("vector.multi_reduction <add>, %B, %B [] : vector<2xi32> to vector<2xi32>", "[-5, 6]"),
    ("vector.multi_reduction <mul>, %M [0] : vector<2x3xi32> to vector<3xi32>", "[4, 10, 18]"),
    ("vector.multi_reduction <add>, %M, %nine [1, 0] : vector<2x3xi32> to i32", "30"),
    (
        "vector.outerproduct %B, %A : vector<2xi32>, vector<4xi32>",
        "[[-5, -10, -15, -20], [6, 12, 18, 24]]",
    ),
    (
        "vector.outerproduct %B, %nine, %B {kind = #vector.kind<maxsi>} : vector<2xi32>, i32",
        "[-5, 54]",
    ),
    (
        "%x = arith.constant dense<[[1, 0], [0, 2]]> : vector<2x2xi32>;"
        + contraction("ik,kj,ji", "ppr")
        + "%x, %x, %x : vector<2x2xi32>, vector<2x2xi32> into vector<2x2xi32>",
        "[[2, 0], [0, 6]]",
    ),
    (
        "%x = arith.constant dense<[100, 200, 300]> : vector<3xi32>;"
        + contraction("ki,k,i", "pr")
        + "%M, %B, %x : vector<2x3xi32>, vector<2xi32> into vector<3xi32>",
        "[119, 220, 321]",
    ),
    (
        "%x = arith.constant dense<[-100, 100]> : vector<2xi8>;"
        f"{DOT} %x, %x, %nine : vector<2xi8>, vector<2xi8> into i32",
        "20009",
    ),
]


@pytest.mark.parametrize(("ops", "result"), VALUES)
def test_value(ops, result):
    assert gives(ops, result)


@pytest.mark.parametrize(
    "op",
    [
        "vector.fma %x, %x, %y : vector<2xf32>",
        "vector.outerproduct %x, %a, %y : vector<2xf32>, f32",
    ],
)
def test_multiply_and_add_round_once(op):
    # 4097 * 4097 is 16785409, which f32 rounds to 16785408.
    operands = (
        "%a = arith.constant 4097.0 : f32; %y = arith.constant dense<-16785408.0> : vector<2xf32>;"
    )
    assert gives(floats(4097.0, 4097.0) + operands + op, "1.0")


@pytest.mark.parametrize(
    "poison",
    [
        "vector.extract %v[-1] : f32 from vector<4xf32>",
        "%x = vector.insert %f, %v[-1] : f32 into vector<4xf32>;"
        "vector.extract %x[0] : vector<4xf32>",
        "%x = vector.shuffle %v, %v [0, -1] : vector<4xf32>, vector<4xf32>;"
        "vector.reduction <add>, %x : vector<2xf32> into f32",
        "vector.extract %v[%c4] : f32 from vector<4xf32>",
        floats(NAN, 1.0) + "vector.reduction <add>, %x fastmath<nnan> : vector<2xf32> into f32",
    ],
)
def test_poison(poison):
    assert compare(poison, "ub.poison : f32", **STRICT).verdict == "proved"


def test_a_position_out_of_range_does_not_excuse_undefined_behaviour():
    source = "vector.extract %v[%i] : f32 from vector<4xf32>"
    dividing = "%x = arith.cmpi ult, %i, %c4 : index; %y = arith.divui %x, %x : i1;" + source
    assert compare(source, dividing).verdict == "refuted"


def test_a_target_may_not_go_out_of_range():
    masked = "%x = arith.andi %i, %c3 : index; vector.extract %v[%x] : f32 from vector<4xf32>"
    assert compare(masked, "vector.extract %v[%i] : f32 from vector<4xf32>").verdict == "refuted"


def test_a_dynamic_insert_changes_one_lane():
    inserted = "%x = vector.insert %f, %w[%i, %j] : f32 into vector<2x4xf32>;"
    same = inserted + "vector.extract %x[%i, %j] : f32 from vector<2x4xf32>"
    other = inserted + "vector.extract %x[%i, %k] : f32 from vector<2x4xf32>"
    assert compare(same, "arith.bitcast %f : f32 to f32").verdict == "proved"
    assert compare(other, "arith.bitcast %f : f32 to f32").verdict == "refuted"


LANES = "%a, %b = vector.to_elements %p : vector<2xf32>;"
SUM = "vector.reduction <add>, %p, %f : vector<2xf32> into f32"


def test_a_float_reduction_is_assumed_to_run_in_any_order():
    reordered = LANES + "%x = arith.addf %a, %b : f32; arith.addf %x, %f : f32"
    outcome = compare(SUM, reordered)
    assert (outcome.verdict, outcome.assumptions) == ("proved", ("reduction-order",))
    assert compare(SUM, reordered, **STRICT).verdict == "refuted"
    assert compare(SUM.replace(":", "fastmath<reassoc> :"), reordered, **STRICT).verdict == "proved"
    assert compare(SUM, LANES + "arith.addf %a, %b : f32").verdict == "refuted"


def test_a_contraction_may_be_fused_but_not_wrong():
    source = f"{DOT} %one, %one, %f : vector<1xf32>, vector<1xf32> into f32"
    lane = "%a = vector.extract %one[0] : f32 from vector<1xf32>;"
    unfused = lane + "%x = arith.mulf %a, %a : f32; arith.addf %x, %f : f32"
    assert compare(source, unfused).verdict == "proved"
    assert compare(unfused, source).verdict == "tested"
    assert compare(source, lane + "math.fma %a, %a, %f : f32", timeout=0.5).verdict == "tested"
    assert compare(source, lane + "arith.addf %a, %f : f32").verdict == "refuted"


@pytest.mark.parametrize(
    "ops",
    [
        f"{DOT} %ints, %ints, %f : vector<4xi32>, vector<4xi32> into f32",
        "%x = vector.step : vector<2xindex>; vector.bitcast %x : vector<2xindex> to vector<4xi32>",
    ],
)
def test_what_has_no_stated_meaning_is_unsupported(ops):
    assert compare(ops, ops, index_width=32).verdict == "unsupported"
