"""The `spirv` dialect, which up to version 15 is spelled `spv`."""

from verify.dialects.spirv import (
    atomics,
    bits,
    calls,
    casts,
    chains,
    cl,
    composites,
    constants,
    control,
    entry_points,
    floats,
    gl,
    globals,
    integer_dots,
    integers,
    logic,
    memory,
)
from verify.semantics.definition import Dialect

_PARTS = (
    *(constants, calls, control, composites),
    *(memory, chains, atomics, globals, entry_points),
    *(integers, integer_dots, bits, floats, logic, casts, gl, cl),
)

dialect = Dialect(
    ops=[op for part in _PARTS for op in part.dialect.ops], launches=entry_points.dialect.launches
)
