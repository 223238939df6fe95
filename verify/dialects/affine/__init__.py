"""The `affine` dialect."""

from verify.dialects.affine import accesses, control, indices, linear, parallel
from verify.semantics.definition import Dialect

_PARTS = (indices, linear, control, parallel, accesses)

dialect = Dialect(ops=[op for part in _PARTS for op in part.dialect.ops])
