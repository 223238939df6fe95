"""A source that chooses where it reads."""

import pytest
from support.buffer_pairs import outcome


@pytest.mark.parametrize("read", ["memref.load", "tensor.extract"])
def test_one_unknown_element_does_not_stand_for_every_place(read):
    """On [1, 0] neither place holds its own number, although any one value matches some place."""
    source = f"""%any = spirv.Undef : i8; %u = arith.trunci %any : i8 to i1;
        %i = arith.index_castui %u : i1 to index;
        %v = {read} %m[%i] : M; %b = arith.trunci %v : i32 to i1;
        %r = arith.cmpi eq, %b, %u : i1; return %r : i1"""
    arguments = f"%m: {read.partition('.')[0]}<2000xi32>"
    assert (
        outcome(arguments, source, "%r = arith.constant true; return %r : i1").verdict != "proved"
    )
    assert outcome(arguments, source, source).verdict == "proved"
