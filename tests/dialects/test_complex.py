"""The modelled ops of the `complex` dialect."""

import pytest
from dialects.test_arith import (
    NAN,
    POISON,
    assert_gives,
    assert_ill_typed,
    assert_round_trips,
    function,
)
from support.helpers import SPELLINGS, decide

CREATE = "complex.create %a, %b : complex<f32>"
CONSTANT = "complex.constant [1.5 : f32, -0.0 : f32] : complex<f32>"


@pytest.mark.parametrize(
    ("number", "part", "table"),
    [
        (CREATE, "re %z", [(1.0, 2.0, 1.0)]),
        (CREATE, "im %z", [(1.0, 2.0, 2.0)]),
        (CREATE, "im %z fastmath<nnan>", [(1.0, NAN, POISON), (1.0, 2.0, 2.0)]),
        (CONSTANT, "re %z", [(0.0, 0.0, 1.5)]),
        (CONSTANT, "im %z", [(0.0, 0.0, -0.0)]),
    ],
)
def test_parts(number, part, table):
    assert_gives(f"%z = {number}\n%r = complex.{part} : complex<f32>", "f32 f32", "f32", table)


@pytest.mark.parametrize(("lanes", "verdict"), [("1.5, -0.0", "proved"), ("-0.0, 1.5", "refuted")])
def test_the_real_part_is_the_first_lane(lanes, verdict):
    target = function(f"arith.constant dense<[{lanes}]> : vector<2xf32>", "", "vector<2xf32>")
    assert decide(function(CONSTANT, "", "complex<f32>"), target).verdict == verdict


@pytest.mark.parametrize(
    ("line", "inputs"),
    [
        (CREATE, "f32 f64"),
        ("complex.create %a, %a : f32", "f32"),
        ("complex.re %a : f32", "f32"),
        ("complex.im %a : complex<i32>", "complex<i32>"),
        ("complex.constant [1.0 : f32] : complex<f32>", ""),
        ("complex.constant [1.0 : f32, 1.0 : f64] : complex<f32>", ""),
        ("complex.constant [1.0, 1.0] : complex<f32>", ""),
    ],
)
def test_ill_typed(line, inputs):
    assert_ill_typed(line, inputs)


@pytest.mark.parametrize("version", SPELLINGS)
def test_round_trip(version):
    parts = ("re %a", "im %a", "re %a fastmath<nsz>")
    examples = [(f"complex.{part} : complex<f16>", "complex<f16>") for part in parts]
    assert_round_trips("complex", [*examples, (CREATE, "f32 f32"), (CONSTANT, "")], version)
