"""The `index` dialect."""

import pytest
from dialects.test_arith import (
    PREDICATES,
    RULES,
    assert_follows,
    assert_gives,
    assert_ill_typed,
    assert_round_trips,
    function,
)
from support.helpers import decide

LIKE_ARITH = {name.removesuffix("i"): rule for name, rule in RULES.items() if " " not in name}


@pytest.mark.parametrize("width", [32, 64])
def test_ops_follow_arith_at_the_index_width(width):
    for name, rule in LIKE_ARITH.items():
        assert_follows(f"index.{name} %a, %b", "index", width, rule)
    for name, rule in PREDICATES.items():
        assert_follows(f"index.cmp {name}(%a, %b)", "index", width, rule, "i1")
    assert_gives("index.sizeof", "i1", "index", [(0, width)], width=width)


def test_casts_and_constants():
    assert_gives("index.casts %a : ui8 to index", "ui8", "index", [(255, -1)])
    assert_gives("index.castu %a : index to i64", "index", "i64", [(-1, 2**32 - 1)], width=32)
    assert_gives(f"index.constant {2**32 + 5}", "i1", "index", [(0, 5)], width=32)
    assert_gives("index.constant -3", "i1", "index", [(0, -3)])
    assert_gives("index.bool.constant false", "i1", "i1", [(0, 0)])


def test_rounding_up_through_a_smaller_dividend_is_proved():
    lines = """%zero = index.constant 0
        %one = index.constant 1
        %less = index.sub %a, %one
        %q = index.divu %less, %b
        %up = index.add %q, %one
        %none = index.cmp eq(%a, %zero)
        %r = arith.select %none, %zero, %up : index"""
    source = function("index.ceildivu %a, %b", "index index", "index")
    assert decide(source, function(lines, "index index", "index")).verdict == "proved"
    unguarded = function(lines.replace("%zero, %up", "%up, %up"), "index index", "index")
    assert decide(source, unguarded).verdict == "refuted"


@pytest.mark.parametrize(
    ("line", "inputs"),
    [
        ("index.add %a, %a", "i64"),
        ("index.add %a, %a", "vector<2xindex>"),
        ("index.casts %a : index to index", "index"),
        ("index.castu %a : i8 to i32", "i8"),
        ("index.cmp olt(%a, %a)", "index"),
        ("index.bool.constant 1 : i32", ""),
        (f"index.constant {2**64}", ""),
    ],
)
def test_ill_typed(line, inputs):
    assert_ill_typed(line, inputs)


@pytest.mark.parametrize("version", [16, 19, 22])
def test_round_trip(version):
    lines = [
        *(f"index.{name} %a, %a" for name in LIKE_ARITH),
        *(f"index.cmp {name}(%a, %a)" for name in PREDICATES),
        *(f"index.cast{sign} %a : index to si16" for sign in "su"),
        *(f"index.constant {number}" for number in (0, -(2**63), 2**63 - 1)),
        "index.bool.constant true",
        "index.sizeof",
    ]
    assert_round_trips("index", [(line, "index") for line in lines], version)
