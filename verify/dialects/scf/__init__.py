"""The `scf` dialect."""

from verify.dialects.scf import choices, forall, loops, parallel
from verify.semantics.definition import Dialect

_PARTS = (choices, loops, parallel, forall)

dialect = Dialect(ops=[op for part in _PARTS for op in part.dialect.ops])
