"""Under `@given`, Hypothesis shrinks a failure to one op."""

import re
from random import Random

import pytest
from hypothesis import find, settings

import strategies

SLICE = "vector.extract_strided_slice"


def body(text):
    return [line.strip() for line in text.splitlines() if line.startswith("    %")]


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("pattern", [r"offsets = \[[1-9]", r"slice.* to vector<3x[if]16>"])
def test_hypothesis_shrinks_to_one_op(pattern, seed):
    text = find(
        strategies.programs(["splat", SLICE]),
        lambda text: re.search(pattern, text),
        settings=settings(max_examples=3000, database=None, deadline=None),
        random=Random(seed),
    )
    assert len(body(text)) == 1
