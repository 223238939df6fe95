"""The `spirv` dialect, which up to version 15 is spelled `spv`."""

from verify.dialects.spirv import (
    bits,
    calls,
    casts,
    cl,
    composites,
    constants,
    floats,
    gl,
    integer_dots,
    integers,
    logic,
    memory,
)
from verify.semantics.definition import Dialect

_PARTS = (
    *(constants, calls, composites, memory),
    *(integers, integer_dots, bits, floats, logic, casts, gl, cl),
)

dialect = Dialect(ops=[op for part in _PARTS for op in part.dialect.ops])
