"""The ops of an IREE dispatch, from bufferization on. They use only the public API."""

from verify.dialects.iree import grid, interface, util
from verify.dialects.public import Dialect

dialect = Dialect(
    ops=[op for part in (grid, interface, util) for op in part.dialect.ops],
    hints=("lowering_config", "iree.gpu.distribute_dim", "iree.spirv.distribute_dim"),
    launches=grid.dialect.launches,
)
