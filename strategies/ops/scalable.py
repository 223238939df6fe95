"""Scalable vectors: the ops of their own, and the others that make or use one."""

from strategies.draft import Draft
from strategies.listing import Operand
from strategies.ops.bodies import join
from strategies.ops.buffers import index_below, some_buffer
from strategies.ops.description import Family, scalars, vectors
from strategies.ops.reductions import combining_kind
from strategies.types import DYNAMIC, INDEX, Type, memref, vector

family = Family("scalable", "vector.", on_request=True)
FAMILIES = (family,)
op = family.op

_SINCE = 18


def _is_scalable(type: Type) -> bool:
    return type.kind == "scalable"


def _some_type(b: Draft, element: str) -> Type:
    return b.shape(lambda shape: shape.kind == "scalable", element)


op("vscale", lambda type: type == INDEX, starts=True, since=_SINCE)(lambda b, x: b.emit("", INDEX))


@op("broadcast", scalars(), "scalable", swept=False, since=_SINCE)
def broadcast(b: Draft, x: Operand) -> Operand:
    type = _some_type(b, x.type.element)
    return b.emit(f"{x} : {x.type} to {type}", type)


@op("scalable.insert", vectors(least=1, most=1), since=_SINCE)
def insert(b: Draft, x: Operand) -> Operand:
    count = b.pick("parts", (1, 2))
    whole = b.operand(Type("scalable", (x.type.lanes * count,), x.type.element))
    at = x.type.lanes * b.pick("at", range(count))
    return b.emit(f"{x}, {whole}[{at}] : {x.type} into {whole.type}", whole.type)


@op("scalable.extract", _is_scalable, since=_SINCE)
def extract(b: Draft, x: Operand) -> Operand:
    size = b.pick("size", [n for n in (2, 1, 4) if x.type.lanes % n == 0])
    type, at = vector(size).of(x.type.element), b.pick("at", range(0, x.type.lanes, size))
    return b.emit(f"{x}[{at}] : {type} from {x.type}", type)


@op("reduction", _is_scalable, "scalable", swept=False, since=_SINCE)
def reduction(b: Draft, x: Operand) -> Operand:
    x = join(b, x, b.operand(x.type)) if b.chance("joined") else x
    type = x.type.member
    return b.emit(f"<{combining_kind(b, x.type)}>, {x} : {x.type} into {type}", type)


def _mask(b: Draft, like: Type) -> Operand:
    """The first lanes, up to a constant, a multiple of `vscale`, or a comparison with a step."""
    type, way = like.of("i1"), b.pick("mask", ("operand", "count", "scaled", "step"))
    if way == "operand":
        return b.operand(type)
    count = b.operand(INDEX, tuple(map(str, range(2 * like.lanes + 2))))
    if way == "scaled":
        scale = b.emit("", INDEX, op="vector.vscale")
        count = b.emit(f"{scale}, {count} : index", INDEX, op="arith.muli")
    if way != "step" or b.scope.version < 19:
        return b.emit(f"{count} : {type}", type, op="vector.create_mask")
    lanes = like.of("index")
    step = b.emit(f": {lanes}", lanes, op="vector.step")
    ends = b.emit(f"{count} : index to {lanes}", lanes, op="vector.broadcast")
    return b.emit(f"ult, {step}, {ends} : {lanes}", type, op="arith.cmpi")


def _start(b: Draft, element: str) -> tuple[str, Operand]:
    buffer = some_buffer(b, element, lambda shape: shape in (memref(DYNAMIC), memref(16)))
    return f"{buffer}[{index_below(b, 4)}]", buffer


@op("maskedload", _is_scalable, "scalable", swept=False, since=_SINCE)
def masked_load(b: Draft, x: Operand) -> Operand:
    (where, buffer), mask = _start(b, x.type.element), _mask(b, x.type)
    types = f"{buffer.type}, {mask.type}, {x.type} into {x.type}"
    return b.emit(f"{where}, {mask}, {x} : {types}", x.type)


@op("transfer_write", _is_scalable, "scalable", swept=False, since=_SINCE)
def transfer_write(b: Draft, x: Operand) -> Operand:
    where, buffer = _start(b, x.type.element)
    mask = f", {_mask(b, x.type)}" if b.chance("masked") else ""
    return b.write(buffer, f"{x}, {where}{mask} : {x.type}, {buffer.type}")


@op("transfer_read", scalars(), "scalable", swept=False, since=_SINCE)
def transfer_read(b: Draft, x: Operand) -> Operand:
    (where, buffer), type = _start(b, x.type.element), _some_type(b, x.type.element)
    mask = f", {_mask(b, type)}" if b.chance("masked") else ""
    return b.emit(f"{where}, {x}{mask} : {buffer.type}, {type}", type)
