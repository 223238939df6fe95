"""A guide follows one input, in bounded memory."""

import numpy as np

from verify.semantics import guides
from verify.terms.kernels import column
from verify.terms.numpy_backend import evaluate
from verify.terms.term import TRUE, all_of, variable

END = variable("end", 64)


def test_a_long_path_drops_rows_and_assumes_only_what_holds_for_the_input(monkeypatch):
    monkeypatch.setattr(guides, "_MAX_CELLS", 1000)
    ends = column([50, *range(99)], 64)
    guide, trips = guides.Guide({END: ends}), 0
    while guide.decided(END.ugt(trips)) is TRUE:
        trips += 1
    assert trips == 50
    assert guide.pinned(END + 1).value == 51
    assert len(guide.rows[END]) < 20
    [holds] = evaluate([all_of(guide.assumed)], {END: ends})
    assert np.array_equal(holds, ends == 50)
