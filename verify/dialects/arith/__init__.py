"""The `arith` dialect. In version 13 its ops have no prefix."""

from verify.dialects.arith import casts, floats, integers, moves
from verify.dialects.arith.moves import constant, select
from verify.semantics.definition import Dialect

__all__ = ["constant", "dialect", "select"]

dialect = Dialect(ops=[op for part in (moves, integers, floats, casts) for op in part.dialect.ops])
