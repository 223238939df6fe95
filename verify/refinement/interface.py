"""How a kernel's buffers and arguments reach each side. They go by binding, never by name."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from math import gcd
from typing import Any, NamedTuple

from verify.ir.errors import IllTyped, Unsupported
from verify.ir.liveness import has_effect, needed_ops
from verify.ir.program import Function, Operation, Placed
from verify.ir.text.syntax import OpTable
from verify.ir.traits import Trait
from verify.ir.types import IntType, PointerType, RuntimeArrayType, StructType, Type
from verify.semantics import allocations, storage
from verify.semantics.bindings import PUSH_CONSTANTS, Subspan, binding_name
from verify.semantics.buffers import Buffer
from verify.semantics.definition import OpDef
from verify.semantics.exact import Exact
from verify.semantics.interpreter import interpret
from verify.semantics.machine import Machine, Record
from verify.semantics.memory import Allocation, Lifetime
from verify.semantics.pointers import Pointer
from verify.semantics.recasts import is_reference, recast
from verify.terms.term import TRUE

_ABI = "spirv.interface_var_abi"
_NUMBERS = re.compile(r"<\s*\(\s*(\d+)\s*,\s*(\d+)\s*\)")


class Delivery(NamedTuple):
    """For each argument of the source, its binding and the type that carries it in the target.

    `order` has the bindings of the target's own arguments. The rest are its global variables.
    """

    names: Sequence[str]
    carriers: Sequence[Type]
    order: Sequence[str]

    def deliver(self, m: Machine, values: Sequence[Any]) -> list[Any]:
        """The target's arguments."""
        given = dict(zip(self.names, values, strict=True))
        for name, type, value in zip(self.names, self.carriers, values, strict=True):
            if name not in self.order:
                m.record.bound[name] = _pointer_to(m, value, type)
        return [given[name] for name in self.order]


def _pointer_to(m: Machine, value: Any, type: Type) -> Any:
    if is_reference(type):
        return recast(m, value, PointerType(type, "StorageBuffer"))
    size = Exact(storage.size_of(m, type))
    buffer = Buffer.of(Allocation(size, Lifetime.GLOBAL, read_only=True))
    buffer.write(m, [(TRUE, Exact(), value)], type)
    return Pointer(buffer)


def delivery(source: Function, target: Placed) -> Delivery | None:
    """None where arguments go by position. Raises `IllTyped`."""
    function = target.function
    if function.kind != "spirv.func" or not source.arguments:
        return None
    names = _bindings(source) or [binding_name(0, n) for n in range(len(source.arguments))]
    if not function.arguments:
        declared = bound_variables(target)
        pairs = zip(names, source.arguments, strict=True)
        return Delivery(names, [_carrier(x.type, declared.get(name)) for name, x in pairs], ())
    order = _bindings(function)
    if not order or order == names or len(order) != len(names):
        return None
    if sorted(order) != sorted(set(names)):
        raise IllTyped(f"the arguments are at {', '.join(order)}, not at {', '.join(names)}")
    return Delivery(names, [function.arguments[order.index(x)].type for x in names], order)


def _bindings(function: Function) -> list[str]:
    """Those of its arguments, if each names one."""
    listed = function.attributes.get("arg_attrs")
    entries = [x for x in listed if isinstance(x, Mapping)] if isinstance(listed, tuple) else []
    found = [_NUMBERS.search(str(each.get(_ABI))) for each in entries]
    names = [binding_name(int(x[1]), int(x[2])) for x in found if x]
    return names if len(names) == len(function.arguments) else []


def bound_variables(placed: Placed) -> dict[str, PointerType]:
    names = (name for function in placed.with_callees() for name in function.references)
    declared = (placed.modules[-1].other_named.get(name) for name in names)
    return {
        binding_name(op["descriptor_set"] or 0, op["binding"]): op["type"]
        for op in declared
        if isinstance(op, Operation) and op.attributes.get("binding") is not None
    }


def _carrier(type: Type, variable: PointerType | None) -> Type:
    """A value that is no buffer is wrapped in a struct."""
    if variable is None or is_reference(type):
        return variable or type
    held = variable.element
    if isinstance(held, StructType) and held != type and len(held.members) == 1:
        if any(held.offsets):
            raise Unsupported(f"an argument in {held}")
        return held.members[0]
    return held


def index_width_in_chains(ops: Iterable[Operation]) -> int | None:
    """64 if an index into memory is that wide."""
    types = [type for op in ops if op.name.endswith("AccessChain") for type in op.operand_types]
    return 64 if any([isinstance(type, IntType) and type.width == 64 for type in types]) else None


def declared_bindings(source: Placed, m: Machine, table: OpTable[OpDef]) -> Record:
    """Each binding just as long as the source's views of it need: a caller may pass no more.

    Only the ops that make those views are run, on a machine of their own. Where that cannot be
    done, a binding is left to have any length that the source allows.
    """
    function, record = source.function, Record()
    if Trait.BINDS not in function.traits or function.arguments or function.body.blocks[1:]:
        return record
    needed = needed_ops(function, lambda op: Trait.BINDS in op.traits)
    ops = [op for op in function.body.entry.ops if op in needed]
    is_plain = not any(op.regions or has_effect(op, source) for op in ops[:-1])
    if not is_plain or any(Trait.BINDS in op.traits and op not in needed for op in source.walk()):
        return record
    try:
        interpret(replace(source, function=function.with_ops(ops)), [], m, table)
    except Unsupported:
        return record
    if PUSH_CONSTANTS in m.record.named:
        record.named[PUSH_CONSTANTS] = m.record.named[PUSH_CONSTANTS]
        record.globals[PUSH_CONSTANTS] = m.record.globals[PUSH_CONSTANTS]
    by_name = defaultdict(list)
    for subspan in m.record.subspans:
        by_name[subspan.name].append(subspan)
    for name, subspans in sorted(by_name.items()):
        _declare(m, record, name, subspans)
    return record


def _declare(m: Machine, record: Record, name: str, subspans: list[Subspan]) -> None:
    last = max(subspans, key=lambda each: (each.most, each.end.constant))
    if any((last.end - each.end).range()[0] < 0 for each in subspans):
        return
    scalars = {allocations.cell_type(m, each.type.element) for each in subspans}
    [scalar] = (
        scalars if len(scalars) == 1 else [IntType(gcd(*(storage.size_of(m, x) for x in scalars)))]
    )
    initial = allocations.arbitrary(m, name, scalar, last.end)
    record.named[name] = Allocation(last.end, Lifetime.GLOBAL, initial, False, last.most, scalar)
    type = last.type
    size = Exact(storage.size_of(m, type.element))
    for length in type.shape:
        size *= length
    is_whole = len(scalars) == 1 and type.is_static and not type.layout and size == last.end
    record.globals[name] = type if is_whole else RuntimeArrayType(scalar)
