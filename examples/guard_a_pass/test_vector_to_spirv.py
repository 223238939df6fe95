"""Property tests that guard one pass. Run them with `pytest`."""

from hypothesis import given, settings

import strategies
import verify

TOOL = verify.Tool("mlir-opt-22", "--convert-vector-to-spirv")
SLICES = strategies.programs(ops=["vector.extract_strided_slice"], targets=["shader-full"])


@settings(max_examples=20, deadline=None, derandomize=True)
@given(SLICES)
def test_one_program_at_a_time(program):
    verify.assert_preserves(program, TOOL)


def test_a_thousand_programs_in_one_batch():
    verify.assert_all_preserve(SLICES, TOOL, examples=1000, seed=0)
