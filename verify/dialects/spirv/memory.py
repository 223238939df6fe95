"""Variables in Function storage. A pointer into any other storage has no model."""

from collections.abc import Callable, Iterator
from typing import Any

from verify.dialects.forms import require_same
from verify.dialects.spirv.composites import position_in
from verify.dialects.spirv.forms import (
    checked,
    new_dialect,
    part_count,
    part_type,
    require_scalar_integers,
)
from verify.ir.attributes import Attribute, Constant, Opaque
from verify.ir.errors import IllTyped, Unsupported, require
from verify.ir.program import Operation
from verify.ir.text.read_attributes import AttributeReader
from verify.ir.text.syntax import ANY_COUNT, Attr, Form, Spelling
from verify.ir.traits import NO_TRAITS
from verify.ir.types import I32, PointerType, StructType, Type, lane_count
from verify.semantics.carriers import listed_count
from verify.semantics.lanes import Lanes
from verify.semantics.machine import Machine
from verify.semantics.pointers import Descent, Pointer
from verify.semantics.state import Variable

dialect = new_dialect(NO_TRAITS)
op = dialect.op

FUNCTION = "Function"
_FUNCTION_NUMBER = Constant(I32, (7,))
_FUNCTION_CASE = Opaque("#spirv.storage_class", FUNCTION)


class _VariableStorage(Attr):
    """Only generic syntax writes it: the result's type says it too."""

    def decode(self, written: Attribute) -> str:
        require(written in (_FUNCTION_NUMBER, _FUNCTION_CASE), "must be in Function storage")
        return FUNCTION

    def encode(self, value: Any, version: int) -> str:
        return str(_FUNCTION_CASE if version >= 16 else _FUNCTION_NUMBER)

    def read(self, reader: AttributeReader, take_operand: Callable[[], None]) -> str:
        if reader.sees(("bind", "built_in")):
            raise Unsupported("a decorated variable")
        return FUNCTION

    def write(self, value: Any, version: int, operands: Iterator[str]) -> str:
        return ""


class _PointerStorage(Attr):
    """Only custom syntax writes it: the pointer's type says it too."""

    def decode(self, written: Attribute) -> str:
        if written != FUNCTION:
            raise Unsupported("!spirv.ptr")
        return FUNCTION


class _MemoryAccess(Attr):
    """`["Volatile"]` and the like, which have no model."""

    def decode(self, written: Attribute) -> None:
        raise Unsupported("a memory access attribute")

    def read(self, reader: AttributeReader, take_operand: Callable[[], None]) -> None:
        if reader.sees("["):
            self.decode(reader.attribute())

    def write(self, value: Any, version: int, operands: Iterator[str]) -> str:
        return ""


_ACCESS = (_PointerStorage("storage", FUNCTION), _MemoryAccess("memory_access", None))


def _pointee(type: Type) -> Type:
    if not isinstance(type, PointerType):
        raise IllTyped(f"needs a pointer, but has {type}")
    return type.element


def _variable_typing(op: Operation) -> None:
    require_same(_pointee(op.type), *op.operand_types)


def _initialised(op: Operation) -> bool:
    return bool(op.operands)


_VARIABLE = Form(
    "$storage_class $attrs : $R",
    _variable_typing,
    range(2),
    1,
    (_VariableStorage("storage_class"),),
    operands_from=("spirv.Constant",),
)
_WITH_INIT = f"init($0) {_VARIABLE.template}"


@op(
    "spirv.Variable",
    checked(_VARIABLE),
    also=[
        Spelling("spirv.Variable", _WITH_INIT, since=16, when=_initialised),
        Spelling("spv.Variable", _WITH_INIT, until=15, when=_initialised),
    ],
)
def variable(m: Machine, initial: Lanes | None = None) -> Pointer:
    type = _pointee(m.op.type)
    if not listed_count(type) or isinstance(type, PointerType):
        raise Unsupported(f"a variable of the type {type}")
    pointer = Pointer(Variable())
    pointer.store(m, initial or m.poison(type))
    return pointer


def _load_typing(op: Operation) -> None:
    require_same(_pointee(op.operands[0].type), op.type)


def _store_typing(op: Operation) -> None:
    pointer, value = op.operand_types
    require_same(_pointee(pointer), value)


_LOAD = Form("$storage $0 $memory_access $attrs : $R", _load_typing, 1, 1, _ACCESS)
_STORE = Form("$storage $0, $1 $memory_access : $T1 $attrs", _store_typing, 2, 0, _ACCESS)


@op("spirv.Load", checked(_LOAD))
def load(m: Machine, pointer: Pointer) -> Lanes:
    return pointer.load(m)


@op("spirv.Store", checked(_STORE))
def store(m: Machine, pointer: Pointer, value: Lanes) -> list[Lanes]:
    pointer.store(m, value)
    return []


def _chain(op: Operation) -> list[Type]:
    """What the base points to, and then the type after each index."""
    types = [_pointee(op.operands[0].type)]
    for _ in op.operands[1:]:
        if isinstance(types[-1], StructType):
            raise Unsupported("an AccessChain into a struct")
        types.append(part_type(types[-1], 0))
    return types


def _reached(op: Operation) -> list[Type]:
    return [PointerType(_chain(op)[-1])]


def _chain_typing(op: Operation) -> None:
    require_scalar_integers(*op.operand_types[1:])
    require_same(op.type, *_reached(op))


_CHAIN = Form(
    "$0[$*] $attrs : $T* -> $R",
    _chain_typing,
    ANY_COUNT[1:],
    infer=_reached,
    older=(("$0[$*] $attrs : $T*", 19),),
)


@op("spirv.AccessChain", checked(_CHAIN))
def access_chain(m: Machine, base: Pointer, *indices: Lanes) -> Pointer:
    types = _chain(m.op)
    steps = (
        Descent(position_in(m, part_count(whole), index), lane_count(part))
        for index, whole, part in zip(indices, types, types[1:], strict=False)
    )
    return Pointer(base.variable, (*base.path, *steps))
