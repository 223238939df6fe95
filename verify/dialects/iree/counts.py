"""How the host computes a count of workgroups from a dispatch's workload."""

from collections.abc import Iterable
from hashlib import sha256

from verify.dialects.public import INDEX, Operation, Region, Value

_ORDINAL = "iree_tensor_ext.dispatch.workload.ordinal"


def formula(region: Region, sizes: Iterable[Value | int]) -> tuple[object, ...]:
    """Equal for sizes that the same ops compute from the same workload, whatever their names."""
    workload = (x for x in region.entry.arguments if x.type == INDEX)
    known = {value: f"workload {number}" for number, value in enumerate(workload)}
    known |= {x: str(x.type) for x in region.entry.arguments if x not in known}
    for op in region.walk():
        if not (op.regions or op.unmodelled) and all(x in known for x in op.operands):
            for number, result in enumerate(op.results):
                known[result] = _described(op, number, [known[x] for x in op.operands])
    # What is not understood equals nothing.
    return tuple(str(x) if isinstance(x, int) else known.get(x, object()) for x in sizes)


def _described(op: Operation, number: int, operands: list[str]) -> str:
    if op.name == _ORDINAL:
        return f"workload {op['ordinal']}"
    if op.name == "arith.constant" and op.type == INDEX:
        return str(op["value"].signed)
    parts = op.name, number, op.results[number].type, op.attributes, op.unread, operands
    return sha256(repr(parts).encode()).hexdigest()
