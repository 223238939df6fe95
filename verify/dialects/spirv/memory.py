"""Variables, loads and stores."""

from collections.abc import Callable, Iterator
from typing import Any

from verify.dialects.forms import require_same
from verify.dialects.spirv.access_attributes import Enumerated, memory_operands
from verify.dialects.spirv.forms import checked, new_dialect, pointer
from verify.ir.attributes import spell
from verify.ir.errors import Unsupported, require
from verify.ir.program import Operation
from verify.ir.text.custom import Custom, Parser, Writer, words
from verify.ir.text.read_attributes import AttributeReader
from verify.ir.text.syntax import Form, Spelling
from verify.ir.traits import NO_TRAITS
from verify.ir.types import PointerType, Type
from verify.semantics import allocations, held_pointers
from verify.semantics.exact import Exact
from verify.semantics.lanes import Lanes
from verify.semantics.machine import Machine
from verify.semantics.memory import Allocation, Lifetime
from verify.semantics.pointers import Pointer
from verify.semantics.storage import size_of

dialect = new_dialect(NO_TRAITS)
op = dialect.op

FUNCTION = "Function"


class _VariableStorage(Enumerated):
    """Only generic syntax writes it: the result's type says it too."""

    def read(self, reader: AttributeReader, take_operand: Callable[[], None]) -> str:
        if reader.sees(("bind", "built_in")):
            raise Unsupported("a decorated variable")
        return FUNCTION

    def write(self, value: Any, version: int, operands: Iterator[str]) -> str:
        return ""


def _variable_typing(op: Operation) -> None:
    type = pointer(op.type)
    require(op["storage_class"] == type.storage == FUNCTION, "must be in Function storage")
    require_same(type.element, *op.operand_types)


def _initialised(op: Operation) -> bool:
    return bool(op.operands)


_STORAGE = _VariableStorage("storage_class", mnemonic="#spirv.storage_class", numbers={FUNCTION: 7})
_VARIABLE_SYNTAX = "$storage_class $attrs : $R"
_INITIALIZERS = ("spirv.Constant", "spirv.mlir.addressof")
_VARIABLE = Form(
    _VARIABLE_SYNTAX, _variable_typing, range(2), 1, (_STORAGE,), operands_from=_INITIALIZERS
)
_WITH_INIT = f"init($0) {_VARIABLE_SYNTAX}"


@op(
    "spirv.Variable",
    checked(_VARIABLE),
    also=[
        Spelling("spirv.Variable", _WITH_INIT, since=16, when=_initialised),
        Spelling("spv.Variable", _WITH_INIT, until=15, when=_initialised),
    ],
)
def variable(m: Machine, initial: Lanes | Pointer | None = None) -> Pointer:
    type = pointer(m.op.type).element
    if isinstance(type, PointerType):
        made = held_pointers.variable(m)
    elif size := size_of(m, type):
        unwritten = allocations.undefined(m, allocations.cell_type(m, type))
        made = Pointer(allocations.local(m, Allocation(Exact(size), Lifetime.STACK, unwritten)))
    else:
        raise Unsupported(f"a variable of the type {type}")
    if isinstance(initial, Pointer):
        held_pointers.store(m, made, initial, type)
    elif initial:
        made.store(m, initial, type)
    return made


def _pointee(op: Operation) -> Type:
    return pointer(op.operands[0].type).element


def _access(pointers: int, values: int, *prefixes: str) -> Custom:
    """`"StorageBuffer" %pointer, %value ["Aligned", 4] : T`"""
    names = [attr.name for prefix in prefixes for attr in memory_operands(prefix)]

    def read(p: Parser) -> None:
        for number in range(pointers + values):
            if number:
                p.expect(",")
            storage = p.reader.string() if number < pointers else None
            type = p.operand().type
            if storage and pointer(type).storage != storage:
                require(False, f"says {storage}, but has a {type}")
        for name in names:
            p.attr(name)
        p.dictionary()
        p.expect(":")
        type = p.type()
        require_same(type, pointer(p.operands[0].type).element)
        p.dictionary()

    def write(w: Writer, op: Operation) -> str:
        operands = [f"{spell(pointer(x.type).storage)} {w(x)}" for x in op.operands[:pointers]]
        operands += map(w, op.operands[pointers:])
        text = words(", ".join(operands), "".join(map(w.attr, names)))
        tail = f": {_pointee(op)}", w.dictionary(*names)
        return words(text, *(reversed(tail) if op.results else tail))

    return Custom(read, write)


def _load_typing(op: Operation) -> None:
    require_same(_pointee(op), op.type)


_LOAD = Form(_access(1, 0, ""), _load_typing, 1, 1, memory_operands(), lambda op: [_pointee(op)])


@op("spirv.Load", checked(_LOAD))
def load(m: Machine, source: Pointer) -> Lanes | Pointer:
    if isinstance(m.op.type, PointerType):
        return held_pointers.load(m, source, m.op.type)
    return source.load(m, m.op.type)


def _store_typing(op: Operation) -> None:
    require_same(_pointee(op), op.operands[1].type)


@op("spirv.Store", checked(Form(_access(1, 1, ""), _store_typing, 2, 0, memory_operands())))
def store(m: Machine, destination: Pointer, value: Lanes | Pointer) -> list[Lanes]:
    if isinstance(value, Pointer):
        held_pointers.store(m, destination, value, _pointee(m.op))
    else:
        destination.store(m, value, _pointee(m.op))
    return []


def _copy_typing(op: Operation) -> None:
    require_same(*(pointer(type).element for type in op.operand_types))


_BOTH = (*memory_operands(), *memory_operands("source_"))


@op("spirv.CopyMemory", checked(Form(_access(2, 0, "", "source_"), _copy_typing, 2, 0, _BOTH)))
def copy_memory(m: Machine, destination: Pointer, source: Pointer) -> list[Lanes]:
    destination.store(m, source.load(m, _pointee(m.op)), _pointee(m.op))
    return []
