"""The `tensor` dialect. No op lists the elements of a large or dynamic tensor."""

from verify.dialects.tensor import elements, gathers, regions, shapes, slices
from verify.semantics.definition import Dialect

_PARTS = (elements, shapes, slices, regions, gathers)

dialect = Dialect(ops=[op for part in _PARTS for op in part.dialect.ops])
