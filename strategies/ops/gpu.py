"""The ids and sizes of a kernel. A program that has one of these ops is a kernel."""

from strategies.choices import Unfit
from strategies.draft import Draft
from strategies.listing import Operand
from strategies.ops.description import Family
from strategies.sheet import Index
from strategies.types import INDEX, Type

family = Family("kernel", "gpu.", on_request=True)
FAMILIES = (family,)


def _is_index(type: Type) -> bool:
    return type == INDEX


def _id(b: Draft, text: str, limit: int = 0) -> Operand:
    if b.workgroup is None:
        raise Unfit
    value = b.emit(text, INDEX)
    if b.op.endswith("_id"):
        b.indices.append(Index(value, limit, counts=True))
    return value


@family.op("thread_id block_id global_id block_dim grid_dim", _is_index, starts=True)
def along_an_axis(b: Draft, x: Operand) -> Operand:
    axis = b.pick("axis", (0, 1, 2), rare=2)
    known = b.workgroup[axis] if b.workgroup and b.op == "gpu.thread_id" else 0
    return _id(b, "xyz"[axis], known)


@family.op("subgroup_id subgroup_size num_subgroups", _is_index, starts=True)
def of_subgroups(b: Draft, x: Operand) -> Operand:
    return _id(b, ": index")


family.op("lane_id", _is_index, starts=True)(lambda b, x: _id(b, ""))
