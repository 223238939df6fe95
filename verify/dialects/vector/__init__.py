"""The `vector` dialect."""

from verify.dialects.vector import contractions, masks, moves, positions, reductions, slices
from verify.semantics.definition import Dialect

_PARTS = (moves, positions, slices, masks, reductions, contractions)

dialect = Dialect(ops=[op for part in _PARTS for op in part.dialect.ops])
