"""A failure ends at the same smallest program, wherever it began."""

import re
from random import Random

import pytest
from hypothesis import find, settings

import strategies
from strategies.generation import generate, shrink

SLICE = "vector.extract_strided_slice"


def body(text):
    return [line.strip() for line in text.splitlines() if line.startswith("    %")]


@pytest.mark.parametrize(
    ("ops", "pattern", "smallest"),
    [
        (["arith.remsi", "arith.extsi", "arith.addi"], "remsi", ["arith.remsi %arg0, %arg1 : i32"]),
        (
            ["splat", SLICE],
            r"slice.* to vector<3xf16>",
            [
                f"{SLICE} %arg0 {{offsets = [0], sizes = [3], strides = [1]}} "
                ": vector<3xf16> to vector<3xf16>"
            ],
        ),
        (
            ["splat", SLICE, "vector.shuffle"],
            r"offsets = \[[1-9]",
            [
                f"{SLICE} %arg0 {{offsets = [1], sizes = [1], strides = [1]}} "
                ": vector<2xi32> to vector<1xi32>"
            ],
        ),
        (
            ["arith.muli", "arith.xori", "arith.subi"],
            r"(?s)(%\d+) = arith.muli.*subi \1",
            ["arith.muli %arg0, %arg1 : i32", "arith.subi %0, %arg2 : i32"],
        ),
        (
            ["spirv.IAddCarry", "spirv.CompositeExtract", "spirv.Not"],
            r"(?s)(%\d+) = spirv.Constant (dense<)?0\b.*IAddCarry %\w+, \1",
            ["spirv.Constant 0 : i32", "spirv.IAddCarry %arg0, %0 : !spirv.struct<(i32, i32)>"],
        ),
    ],
)
def test_cases_shrink_to_one_program_in_few_calls(ops, pattern, smallest):
    cases = [case for case in generate(1, 1000, ops=ops) if re.search(pattern, case.text)][:6]
    assert len(cases) >= 3
    batches = []

    def failing(batch):
        batches.append(batch)
        return [bool(re.search(pattern, case.text)) for case in batch]

    for case in cases:
        batches.clear()
        assert [line.partition(" = ")[2] for line in body(shrink(case, failing).text)] == smallest
        assert len(batches) <= 15


def test_every_case_can_be_rebuilt_and_so_shrinks():
    for case in generate(2, 60):
        if len(case.ops) > 1 and not any("Variable" in op for op in case.ops):
            assert len(shrink(case, lambda batch: [True] * len(batch)).ops) <= 1, case.text


def test_a_case_stays_when_nothing_smaller_fails():
    for case in generate(3, 4):
        assert shrink(case, lambda batch: [False] * len(batch)) == case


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
