"""The `linalg` dialect: `generic`, and the named ops that move data."""

from verify.dialects.linalg import generic, named
from verify.semantics.definition import Dialect

dialect = Dialect(ops=[op for part in (generic, named) for op in part.dialect.ops])
