"""How the target's arguments and results carry the source's."""

import pytest
from support.helpers import decide
from support.refinement_pairs import outcome, summary

A = "return %a"
TWO, FOUR = "vector<2xi32>", "vector<4xi32>"


def same(source, target):
    return f"{source} -> {source} => {target} -> {target}"


# fmt: off
CARRIERS = [
    ("proved", "vector<1xi32>", "i32"),
    ("proved", "vector<f32>", "f32"),
    ("proved", "complex<f32>", "vector<2xf32>"),
    ("proved", "tensor<2x3xi8>", "!spirv.array<6 x i32>"),
    ("proved", "tensor<40x40xi8>", "!spirv.array<1600 x i8>"),
    ("proved", "tensor<4xi8>", "tensor<?xi8>"),
    ("proved", "tensor<?xf16>", "tensor<?xf32>"),
    ("proved", "i1", "i32"),
    ("proved", "bf16", "f64"),
    ("proved", "index", "i32"),
    ("proved", "i64", TWO),
    ("proved", "index", TWO),
    ("refuted", "i64", "i32"),
    ("refuted", "f64", "f32"),
    ("refuted", "f16", "bf16"),
    ("refuted", "index", "i16"),
    ("invalid", "f32", "i32"),
    ("invalid", "vector<3xi32>", FOUR),
    ("invalid", "i64", "!spirv.struct<(i32, f32)>"),
    ("invalid", "tensor<?xi8>", "tensor<4xi8>"),
    ("invalid", "tensor<?xi8>", "vector<4xi8>"),
    ("tested", "vector<[4]xi8>", "vector<[4]xi8>"),
]

UNROLLED = f"{FOUR} -> {FOUR} => {TWO}, {TWO} -> {TWO}, {TWO}"
LOW = "%r = vector.extract %a[{}] : i32 from T".format
BITCAST = f"%v = spirv.Bitcast %a : i64 to {TWO}; %r = vector.extract %v[0] : i32 from {TWO}"
TRUNCATE = "%r = arith.trunci %a : i64 to i32"
PAIRS = [
    ("proved", UNROLLED, A, "return %a, %b"),
    ("refuted", UNROLLED, A, "return %b, %a"),
    ("invalid", f"{FOUR} -> {FOUR} => {TWO}, {TWO} -> {TWO}", A, A),
    ("invalid", "i8 -> i8 => i8, i8 -> i8", A, A),
    ("proved", f"i64 -> i32 => {TWO} -> i32", TRUNCATE, LOW(0)),
    ("refuted", f"i64 -> i32 => {TWO} -> i32", TRUNCATE, LOW(1)),
    ("proved", "i64 -> i32", TRUNCATE, BITCAST),
    ("refuted", "tensor<?xi8> -> tensor<?xi8> => tensor<?xi8> -> tensor<4xi8>", A,
     "%r = tensor.cast %a : T to tensor<4xi8>"),
    # A float's carrier holds its value exactly.
    ("refuted", same("f16", "f32"), "%r = arith.mulf %a, %a", "%r = arith.mulf %a, %a"),
    ("proved", "f16 -> f16", "%r = arith.mulf %a, %a", "%x = cast %a : f16 to f32;"
     "%y = arith.mulf %x, %x : f32; %r = cast %y : f32 to f16"),
    # Only an argument is clean.
    ("refuted", "i8 -> i32", "%x = arith.addi %a, %a; %r = arith.extui %x : i8 to i32",
     "%x = arith.addi %a, %a; %r = cast %x : i8 to i32"),
    ("proved", "i32 -> i32", A, "%x = cast %a : i32 to i8; %r = cast %x : i8 to i32"),
    ("refuted", "i64 -> i64", A,
     "%x = cast %a : i64 to i32; %y = spirv.BitwiseOr %x, %x : i32; %r = cast %y : i32 to i64"),
    ("unsupported", "i32 -> i32", A, "%x = cast %a : i32 to f32; return %a"),
]
# fmt: on


@pytest.mark.parametrize(("verdict", "type", "carrier"), CARRIERS)
def test_a_value_passes_through_its_carrier(verdict, type, carrier):
    assert summary(same(type, carrier), A, A) == verdict


@pytest.mark.parametrize("case", PAIRS)
def test_verdict(case):
    assert summary(*case[1:]) == case[0]


@pytest.mark.parametrize(
    ("width", "target", "extra", "options"),
    [
        (64, "index", "", {}),
        (32, "index", "", {"spirv": True}),
        (64, "index", "%u = spirv.Undef : i8;", {}),
        (64, "index", "", {"spirv": True, "index_width": 64}),
        (64, "index", "%x = cast %a : index to i32;", {"index_width": 64}),
        (64, "i64", "%i = arith.constant 0 : index; %x = cast %i : index to i32;", {}),
    ],
)
def test_index_width_is_from_the_signature_then_casts_then_passes(width, target, extra, options):
    found = outcome(same("index", target), A, extra + "%r = arith.addi %a, %a", **options)
    assert found.witness["index_width"] == width


@pytest.mark.parametrize("narrow", ["f16", "bf16"])
def test_a_nan_keeps_its_sign_in_a_wider_carrier(narrow):
    body = f"%r = math.copysign %a, %b : {narrow}"
    source = (
        f"func.func @f(%a: {narrow}, %b: {narrow}) -> {narrow} {{ {body}\n return %r : {narrow} }}"
    )
    assert decide(source, source.replace(narrow, "f32")).verdict == "proved"
