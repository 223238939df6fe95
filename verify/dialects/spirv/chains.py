"""Pointers made from pointers.

An index past a declared length is undefined behaviour at once. Any other pointer may lie outside
its allocation until it is used.
"""

from collections.abc import Sequence
from dataclasses import replace

from verify.dialects.forms import require_same
from verify.dialects.spirv.composites import position_in
from verify.dialects.spirv.forms import (
    checked,
    new_dialect,
    part_count,
    part_type,
    pointer,
    require_scalar_integers,
)
from verify.ir.errors import Unsupported, require
from verify.ir.program import Operation
from verify.ir.text.syntax import ANY_COUNT, Form
from verify.ir.types import PointerType, RuntimeArrayType, StructType, Type
from verify.semantics import storage
from verify.semantics.exact import Exact
from verify.semantics.lanes import Lanes
from verify.semantics.machine import Machine
from verify.semantics.pointers import Pointer

dialect = new_dialect()
op = dialect.op


def _reachable(type: Type, steps: int) -> list[Type]:
    """The types that so many indices may reach. Which member of a struct, only their values say."""
    if not steps:
        return [type]
    if isinstance(type, StructType):
        deep = [x for x in dict.fromkeys(type.members) if _depth(x) >= steps - 1]
        require(deep, f"has too many indices for {type}")
        return [reached for member in deep for reached in _reachable(member, steps - 1)]
    part = type.element if isinstance(type, RuntimeArrayType) else part_type(type, 0)
    return _reachable(part, steps - 1)


def _depth(type: Type) -> int:
    if isinstance(type, StructType):
        return 1 + max(map(_depth, type.members), default=0)
    return 1 + _depth(type.element) if hasattr(type, "element") else 0


def _chain(skipped: int) -> Form:
    """`skipped` operands come before the indices into the pointee."""

    def results(op: Operation) -> list[Type]:
        base = pointer(op.operands[0].type)
        reached = _reachable(base.element, len(op.operands) - skipped)
        return [PointerType(type, base.storage) for type in dict.fromkeys(reached)]

    def infer(op: Operation) -> list[Type]:
        if len(possible := results(op)) > 1:
            raise Unsupported(f"{op.name} into a mixed struct without its result type")
        return possible

    def typing(op: Operation) -> None:
        require_scalar_integers(*op.operand_types[1:])
        if op.type not in (possible := results(op)):
            require_same(op.type, *possible)

    template = f"$0[{'$1 ' * (skipped - 1)}$*] $attrs : $T* -> $R"
    older = (("$0[$*] $attrs : $T*", 19),)
    return checked(Form(template, typing, ANY_COUNT[skipped:], infer=infer, older=older))


def _stepped(m: Machine, base: Pointer, index: Lanes, stride: int) -> Pointer:
    bits, poison, _ = m.use(index[0])
    return base.moved(Exact.of(bits) * stride).poisoned(poison)


def _descend(m: Machine, base: Pointer, indices: Sequence[Lanes]) -> Pointer:
    type = pointer(m.op.operands[0].type).element
    for index in indices:
        if isinstance(type, StructType):
            if (member := index[0].bits.value) is None or index[0].poison.value != 0:
                raise Unsupported("a member of a struct that is no constant")
            part = part_type(type, member)
            base = base.moved(storage.start_of(m, type, member))
            notes = type.member_decorations[member] if type.member_decorations else ()
            base = base.restricted(
                read_only="NonWritable" in notes, write_only="NonReadable" in notes
            )
            type = part
        elif isinstance(type, RuntimeArrayType):
            if base.address != Exact():  # What lies before the array is in the allocation too.
                base = base.poisoned(index[0].bits.is_negative)
            type, base = type.element, _stepped(m, base, index, storage.stride_of(m, type))
        else:
            count, stride = part_count(type), storage.stride_of(m, type)
            position = position_in(m, count, index)
            known = position, (0, count - 1)
            type, base = part_type(type, 0), base.moved(Exact.of(position) * stride, known)
    require_same(type, pointer(m.op.type).element)
    return base


@op("spirv.AccessChain", _chain(1))
@op("spirv.InBoundsAccessChain", replace(_chain(1), older=()), since=24)
def access_chain(m: Machine, base: Pointer, *indices: Lanes) -> Pointer:
    return _descend(m, base, indices)


@op("spirv.PtrAccessChain", _chain(2), since=14)
@op("spirv.InBoundsPtrAccessChain", _chain(2), since=14)
def ptr_access_chain(m: Machine, base: Pointer, element: Lanes, *indices: Lanes) -> Pointer:
    stride = storage.size_of(m, pointer(m.op.operands[0].type).element)
    return _descend(m, _stepped(m, base, element, stride), indices)


_SPECIFIC = ("Workgroup", "CrossWorkgroup", "Function")


def _storage_cast(sources: Sequence[str], results: Sequence[str]) -> Form:
    def typing(op: Operation) -> None:
        source, result = pointer(op.operands[0].type), pointer(op.type)
        require_same(source.element, result.element)
        fits = source.storage in sources and result.storage in results
        require(fits, f"cannot cast {source} to {result}")

    return checked(Form("$0 $attrs : $T0 to $R", typing, 1))


@op("spirv.PtrCastToGeneric", _storage_cast(_SPECIFIC, ["Generic"]), since=16)
@op("spirv.GenericCastToPtr", _storage_cast(["Generic"], _SPECIFIC), since=16)
def storage_cast(m: Machine, source: Pointer) -> Pointer:
    return source
