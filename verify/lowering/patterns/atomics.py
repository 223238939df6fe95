"""Atomics: one instruction where SPIR-V has it, and else a loop of compare-exchanges."""

from collections.abc import Iterable

from verify.ir.program import Operation, Value
from verify.ir.types import I32, I64, Type
from verify.lowering.builder import Builder
from verify.lowering.descriptors import Descriptor
from verify.lowering.pattern import pattern
from verify.lowering.patterns import floats, integers
from verify.lowering.slots import slots_of

_INSTRUCTIONS = {
    "addi": "AtomicIAdd",
    "andi": "AtomicAnd",
    "ori": "AtomicOr",
    "xori": "AtomicXor",
    "maxs": "AtomicSMax",
    "maxu": "AtomicUMax",
    "mins": "AtomicSMin",
    "minu": "AtomicUMin",
    "assign": "AtomicExchange",
}
_RULES = {
    "addi": integers.add,
    "muli": integers.multiply,
    "andi": integers.and_,
    "ori": integers.or_,
    "xori": integers.xor,
    "maxs": integers.maxs,
    "maxu": integers.maxu,
    "mins": integers.mins,
    "minu": integers.minu,
    "addf": floats.add,
    "mulf": floats.multiply,
    "maximumf": floats.maximum,
    "minimumf": floats.minimum,
    "maxnumf": floats.maxnum,
    "minnumf": floats.minnum,
    "assign": pattern()(lambda op, old, value, emit: value),
}


def _instruction(op: Operation) -> str | None:
    return _INSTRUCTIONS.get(op.attributes.get("kind", "")) if op.type in (I32, I64) else None


@pattern("memref.atomic_rmw")
def atomic_rmw(
    op: Operation, value: Value, buffer: Descriptor, *index: Value, emit: Builder
) -> Value:
    [slot] = slots_of(emit, buffer, index)
    if (instruction := _instruction(op)) and not buffer.storage.is_private:
        return slot.atomic(instruction, value, semantics=slot.ordered)
    return slot.update(lambda old: _RULES[op["kind"]](op, old, value, emit=emit))


@pattern("memref.generic_atomic_rmw")
def generic_atomic_rmw(op: Operation, buffer: Descriptor, *index: Value, emit: Builder) -> Value:
    [slot] = slots_of(emit, buffer, index)
    return slot.update(lambda old: emit.run(op.regions[0], old)[0])


def exchanged_elements(ops: Iterable[Operation]) -> frozenset[Type]:
    """The types that some op updates by compare-exchange."""
    atomics = (op for op in ops if op.name in atomic_rmw.ops + generic_atomic_rmw.ops)
    return frozenset(op.type for op in atomics if not _instruction(op))
