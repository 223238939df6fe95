"""The `vector` dialect."""

from verify.dialects.vector import (
    contractions,
    masking,
    masks,
    moves,
    positions,
    reductions,
    slices,
)
from verify.semantics.definition import Dialect

_PARTS = (moves, positions, slices, masks, reductions, contractions, masking)

dialect = Dialect(ops=[op for part in _PARTS for op in part.dialect.ops])
