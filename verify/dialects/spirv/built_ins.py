"""The variables through which a shader reads its ids."""

from verify.ir.errors import Unsupported
from verify.ir.types import IntType, Type, lane_types
from verify.semantics import allocations
from verify.semantics.buffers import Buffer
from verify.semantics.exact import Exact
from verify.semantics.kernels import invocation_of
from verify.semantics.lanes import Lane
from verify.semantics.launch import Invocation
from verify.semantics.machine import Machine
from verify.semantics.memory import Allocation, Lifetime
from verify.semantics.pointers import Pointer
from verify.terms.term import Term

_VECTORS = {
    "LocalInvocationId": "thread_id",
    "WorkgroupId": "block_id",
    "GlobalInvocationId": "global_id",
    "WorkgroupSize": "block_dim",
    "NumWorkgroups": "grid_dim",
}
_SCALARS = {
    "SubgroupLocalInvocationId": "lane_id",
    "SubgroupId": "subgroup_id",
    "SubgroupSize": "subgroup_size",
    "NumSubgroups": "num_subgroups",
}
BUILT_INS = frozenset({*_VECTORS, *_SCALARS, "LocalInvocationIndex", "GlobalSize"})


def _numbers(invocation: Invocation, name: str, width: int) -> list[Term]:
    def vector(id: str) -> list[Term]:
        return [invocation.get(id, axis, width) for axis in range(3)]

    if name in _VECTORS:
        return vector(_VECTORS[name])
    if name in _SCALARS:
        return [invocation.get(_SCALARS[name], 0, width)]
    if name == "GlobalSize":
        return list(map(Term.__mul__, vector("grid_dim"), vector("block_dim")))
    (x, y, z), (columns, rows, _) = vector("thread_id"), vector("block_dim")
    return [(z * rows + y) * columns + x]


def built_in(m: Machine, name: str, type: Type) -> Pointer:
    scalars = lane_types(type)
    scalar = scalars[0] if scalars else type
    if not (isinstance(scalar, IntType) and scalar.width >= 32):
        raise Unsupported(f"the built-in {name} as {type}")
    lanes = tuple(map(Lane, _numbers(invocation_of(m), name, scalar.width)))
    if scalars != (scalar,) * len(lanes):
        raise Unsupported(f"the built-in {name} as {type}")
    size, contents = Exact(len(lanes) * scalar.width), allocations.listed(m, lanes, scalar)
    return Pointer(Buffer.of(Allocation(size, Lifetime.GLOBAL, contents, read_only=True)))
