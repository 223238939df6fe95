"""Rounding modes, against exact fractions."""

from fractions import Fraction
from random import Random

import numpy as np
import pytest
from dialects.test_arith import INF, NAN, assert_gives, function
from support.helpers import decide

OPS = {
    "arith.addf %a, %b": lambda a, b: a + b,
    "arith.subf %a, %b": lambda a, b: a - b,
    "arith.mulf %a, %b": lambda a, b: a * b,
    "arith.divf %a, %b": lambda a, b: a / b,
    "math.fma %a, %b, %c": lambda a, b, c: a * b + c,
}


def rounded(exact, mode):
    """To f32, of a number that is neither zero nor near overflow."""
    near = np.float32(float(exact))
    around = [float(x) for x in (np.nextafter(near, -INF), near, np.nextafter(near, INF))]
    below, above = max(x for x in around if x <= exact), min(x for x in around if x >= exact)
    inward, outward = (below, above) if exact > 0 else (above, below)
    is_nearer = abs(Fraction(inward) - exact) < abs(Fraction(outward) - exact)
    return {
        "downward": below,
        "upward": above,
        "toward_zero": inward,
        "to_nearest_away": inward if is_nearer else outward,
    }[mode]


@pytest.mark.parametrize("mode", ["downward", "upward", "toward_zero", "to_nearest_away"])
@pytest.mark.parametrize("op", OPS)
def test_a_result_is_the_exact_one_rounded_once(op, mode):
    random, count, table = Random(0), op.count("%"), []

    def number():
        significand = random.choice([1, 3, 2**23 + 1, random.getrandbits(24) | 1])
        return random.choice([-1, 1]) * significand * 2.0 ** random.choice([-50, -24, -1, 0, 20])

    for _ in range(300):
        operands = [number() for _ in range(count)]
        if exact := OPS[op](*map(Fraction, operands)):
            table.append((*operands, rounded(exact, mode)))
    assert_gives(f"{op} {mode} : f32", "f32 " * count, "f32", table)


def test_zeros_and_overflow():
    down = [(1.0, -1.0, -0.0), (0.0, 0.0, 0.0), (65504.0, 65504.0, 65504.0), (INF, 1.0, INF)]
    up = [(1.0, -1.0, 0.0), (-0.0, -0.0, -0.0), (65504.0, 1.0, INF), (INF, -INF, NAN)]
    assert_gives("arith.addf %a, %b downward : f16", "f16 f16", "f16", down)
    assert_gives("arith.addf %a, %b upward : f16", "f16 f16", "f16", up)


def test_a_mode_that_is_dropped_is_refuted():
    plain = function("arith.addf %a, %b : f32", "f32 f32", "f32")
    for mode, verdict in (("upward", "refuted"), ("to_nearest_even", "proved")):
        source = function(f"arith.addf %a, %b {mode} : f32", "f32 f32", "f32")
        assert decide(source, plain).verdict == verdict


def test_f64_has_no_model_of_a_directed_mode():
    source = function("arith.mulf %a, %a upward : f64", "f64", "f64")
    assert "rounding mode upward" in decide(source, source).reason


def test_fconvert_heeds_its_decoration():
    source = function("arith.truncf %a toward_zero : f32 to f16", "f32", "f16")
    for mode, verdict in (("RTZ", "proved"), ("RTN", "refuted")):
        decoration = f"{{fp_rounding_mode = #spirv.fp_rounding_mode<{mode}>}}"
        target = function(f"spirv.FConvert %a {decoration} : f32 to f16", "f32", "f16")
        assert decide(source, target).verdict == verdict
