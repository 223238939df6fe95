"""The `memref` dialect."""

from verify.dialects.memref import accesses, allocations, atomics, globals, reshapes, views
from verify.semantics.definition import Dialect

_PARTS = (accesses, atomics, allocations, globals, views, reshapes)

dialect = Dialect(ops=[op for part in _PARTS for op in part.dialect.ops])
