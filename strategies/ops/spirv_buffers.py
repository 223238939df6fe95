"""The `spirv` ops that update a buffer in place."""

from strategies.draft import Draft
from strategies.environments import capabilities
from strategies.listing import Operand, listed
from strategies.ops.description import Family
from strategies.types import SCALAR, Type

family = Family("spirv flow", "spirv.", on_request=True)
FAMILIES = (family,)

_I32 = SCALAR.of("i32")
_ATOMICS = "IAdd ISub And Or Xor SMax SMin UMax UMin Exchange IIncrement IDecrement"


def _is_i32(type: Type) -> bool:
    return type == _I32


def _element(b: Draft) -> Operand:
    """A pointer into an argument's array of i32."""
    size = b.pick("size", (4, 1))
    if "Kernel" in capabilities(b.environment):
        storage, whole, path = "CrossWorkgroup", f"!spirv.array<{size} x i32>", []
    else:
        storage, path = "StorageBuffer", [b.constant(_I32, ("0",))]
        whole = f"!spirv.struct<(!spirv.array<{size} x i32, stride=4> [0])>"
    type = Type("storage", (), f"{whole}, {storage}")
    earlier = [value for value in b.visible if value.type == type]
    buffer = earlier[-1] if earlier and b.chance("same buffer") else b.argument(type)
    path.append(b.position(size, _I32))
    pointer = Type("storage", (), f"i32, {storage}")
    where = f"{buffer}[{listed(path)}] : {type}{', i32' * len(path)}"
    return b.emit(f"{where} -> {pointer}", pointer, op="spirv.AccessChain")


@family.op(" ".join(f"Atomic{name}" for name in _ATOMICS.split()), _is_i32, since=18)
def atomic(b: Draft, x: Operand) -> Operand:
    pointer = _element(b)
    operands = f"{pointer}" if b.op.endswith("crement") else f"{pointer}, {x}"
    return b.results(f"<Device> <None> {operands} : {pointer.type}", _I32, acts=True)[0]


@family.op("AtomicCompareExchange AtomicCompareExchangeWeak", _is_i32, since=18)
def compare_exchange(b: Draft, x: Operand) -> Operand:
    pointer = _element(b)
    text = f"<Device> <None> <None> {pointer}, {listed(b.operands(x, 2))} : {pointer.type}"
    return b.results(text, _I32, acts=True)[0]


@family.op("CopyMemory", _is_i32)
def copy(b: Draft, x: Operand) -> Operand:
    source, to = _element(b), _element(b)
    storage = f'"{source.type.element.rpartition(" ")[2]}"'
    b.write(source, f"{storage} {source}, {x} : i32", op="spirv.Store")
    b.write(to, f"{storage} {to}, {storage} {source} : i32")
    return b.emit(f"{storage} {to} : i32", _I32, op="spirv.Load")
