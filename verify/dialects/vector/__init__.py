"""The `vector` dialect."""

from verify.dialects.vector import (
    accesses,
    contractions,
    masking,
    masks,
    moves,
    positions,
    reductions,
    scalable,
    slices,
    transfers,
)
from verify.semantics.definition import Dialect

_PARTS = (
    *(moves, positions, slices, masks, reductions, contractions),
    *(accesses, transfers, masking, scalable),
)

dialect = Dialect(ops=[op for part in _PARTS for op in part.dialect.ops])
