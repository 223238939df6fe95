"""The `vector` ops that read or write chosen elements of a buffer."""

from strategies.draft import Draft
from strategies.listing import Operand
from strategies.ops.buffers import address, bound, some_buffer
from strategies.ops.description import Family
from strategies.ops.masks import some_mask
from strategies.ops.transfers import has_rows, holding, is_row, run_in
from strategies.types import Type, is_plain

family = Family("transfer", "vector.", on_request=True)
FAMILIES = (family,)
op = family.op


def _start(b: Draft, buffer: Operand, type: Type) -> str:
    """The vector may hang over the end, where its mask must be off."""
    return address(b, buffer, () if b.chance("overhangs", 4) else type.dims)


@op("maskedload expandload", has_rows)
def masked_load(b: Draft, x: Operand) -> Operand:
    type = run_in(b, b.known(x))
    where, mask = _start(b, x, type), some_mask(b, type.dims)
    types = f"{x.type}, {mask.type}, {type} into {type}"
    return b.emit(f"{where}, {mask}, {b.operand(type)} : {types}", type)


def _store(b: Draft, value: Operand, buffer: Operand) -> Operand:
    where, mask = _start(b, buffer, value.type), some_mask(b, value.type.dims)
    return b.write(buffer, f"{where}, {mask}, {value} : {buffer.type}, {mask.type}, {value.type}")


@op("maskedstore compressstore", has_rows)
def masked_store_into(b: Draft, x: Operand) -> Operand:
    return _store(b, b.operand(run_in(b, b.known(x))), x)


@op("maskedstore compressstore", is_row, "value", swept=False)
def masked_store(b: Draft, x: Operand) -> Operand:
    return _store(b, x, some_buffer(b, x.type.element, holding(x.type.dims)))


def _scattered(b: Draft, buffer: Operand, lanes: Type, *, distinct: bool) -> tuple[str, Type]:
    """A start with an offset for each lane, and the type of the offsets."""
    type = lanes.of(b.pick("offsets", ("index", "i32")))
    room, count = bound(b.known(buffer).dims[-1]), lanes.dims[-1]
    step = b.pick("step", [n for n in (1, 2, -1, 0) if abs(n) * (count - 1) < room])
    if distinct or (lanes.rank == 1 and b.chance("constant offsets")):
        step = step or distinct
        offsets = [lane * step - min(step, 0) * (count - 1) for lane in range(count)]
        indices = b.emit(f"dense<{offsets}> : {type}", type, op="arith.constant")
        return f"{address(b, buffer, [max(offsets) + 1])} [{indices}]", type
    return f"{address(b, buffer)} [{b.operand(type, ('0', '1'))}]", type


@op(
    "gather",
    lambda type: type.kind in ("memref", "tensor") and type.rank > 0 and is_plain(type.element),
)
def gather(b: Draft, x: Operand) -> Operand:
    type = run_in(b, b.known(x), 2)
    (where, offsets), mask = _scattered(b, x, type, distinct=False), some_mask(b, type.dims)
    types = f"{x.type}, {offsets}, {mask.type}, {type} into {type}"
    return b.emit(f"{where}, {mask}, {b.operand(type)} : {types}", type)


@op("scatter", has_rows)
def scatter(b: Draft, x: Operand) -> Operand:
    """No two lanes go to one element, since their order is not defined."""
    type = run_in(b, b.known(x))
    (where, offsets), mask = _scattered(b, x, type, distinct=True), some_mask(b, type.dims)
    types = f"{x.type}, {offsets}, {mask.type}, {type}"
    return b.write(x, f"{where}, {mask}, {b.operand(type)} : {types}")
