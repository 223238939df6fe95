"""The `spirv` ops that make, move or store values."""

from strategies.draft import Draft
from strategies.listing import Operand, listed
from strategies.literals import literal, typed
from strategies.ops.builtin import call
from strategies.ops.description import Family, constant, lanes, undefined, vectors
from strategies.ops.vector import mask
from strategies.types import AGGREGATES, SCALAR, Shape, Type, is_plain

family = Family("spirv composite", "spirv.")
FAMILIES = (family,)
op = family.op

_LENGTHS = (2, 2, 3, 3, 4, 4, 8, 16)
_POSITION = SCALAR.of("i32")


def _is_composite(type: Type) -> bool:
    return type.kind != "scalar"


op("Constant", lanes(), starts=True)(constant)
op("Undef", lanes(), starts=True)(undefined)
op("FunctionCall", lanes())(call)


@op("EXT.ConstantCompositeReplicate", vectors(), starts=True)
def replicate(b: Draft, x: Operand) -> Operand:
    value = typed(literal(b.chooser, "value", x.type.member), x.type.member)
    return b.emit(f"[{value}] : {x.type}", x.type)


def _construct(b: Draft, parts: list[Operand], type: Type) -> Operand:
    return b.emit(f"{listed(parts)} : ({listed(part.type for part in parts)}) -> {type}", type)


@op("CompositeConstruct", lanes())
def construct(b: Draft, x: Operand) -> Operand:
    if b.chance("aggregate", 4):
        type = b.pick("shape", AGGREGATES).of(str(x.type))
        return _construct(b, b.operands(x, type.lanes), type)
    length = b.length("length", [n for n in _LENGTHS if n > x.type.lanes])
    parts = [b.operand(x.type.part()) for _ in range(length - x.type.lanes)]
    parts.insert(b.pick("place", range(len(parts) + 1)), x)
    return _construct(b, parts, Type("vector", (length,), x.type.element))


def _path(b: Draft, type: Type) -> tuple[str, Type]:
    """Indices into a composite, and the type that they reach."""
    indices, part = [b.pick("at", range(type.lanes))], type.member
    if not is_plain(type.element) and b.chance("deeper"):
        indices.append(b.pick("at", range(part.lanes)))
        part = part.member
    return f"[{listed(f'{index} : i32' for index in indices)}]", part


@op("CompositeExtract", _is_composite)
def extract(b: Draft, x: Operand) -> Operand:
    path, part = _path(b, x.type)
    return b.emit(f"{x}{path} : {x.type}", part)


@op("CompositeInsert", _is_composite)
def insert(b: Draft, x: Operand) -> Operand:
    path, part = _path(b, x.type)
    return b.emit(f"{b.operand(part)}, {x}{path} : {part} into {x.type}", x.type)


@op("VectorExtractDynamic", vectors())
def extract_dynamic(b: Draft, x: Operand) -> Operand:
    position = b.position(x.type.lanes, _POSITION)
    return b.emit(f"{x}[{position}] : {x.type}, {_POSITION}", x.type.member)


@op("VectorInsertDynamic", vectors())
def insert_dynamic(b: Draft, x: Operand) -> Operand:
    part, position = b.operand(x.type.member), b.position(x.type.lanes, _POSITION)
    return b.emit(f"{part}, {x}[{position}] : {x.type}, {_POSITION}", x.type)


@op("VectorShuffle", vectors())
def shuffle(b: Draft, x: Operand) -> Operand:
    differs = b.chance("other length")
    other = b.operand(x.type.sized(b.length("lanes", _LENGTHS[:-2])) if differs else x.type)
    type = x.type.sized(b.length("length", _LENGTHS[:-1]))
    components = mask(b, type.lanes, x.type.lanes + other.type.lanes, poison=True)
    written = listed(f"{component} : i32" for component in components)
    return b.emit(f"[{written}] {x}, {other} : {x.type}, {other.type} -> {type}", type)


def _pointer(type: Type) -> Type:
    return Shape("pointer").of(str(type))


def _store(b: Draft, variable: Operand, pointer: Operand, value: Operand) -> None:
    """It matters as long as the variable does."""
    b.size += 1
    b.verbatim(f'spirv.Store "Function" {pointer}, {value} : {value.type}', [variable])


def _load(b: Draft, pointer: Operand, type: Type) -> Operand:
    return b.emit(f'"Function" {pointer} : {type}', type, op="spirv.Load")


def _variable_holding(b: Draft, x: Operand) -> Operand:
    variable = b.emit(f": {_pointer(x.type)}", _pointer(x.type), op="spirv.Variable")
    _store(b, variable, variable, x)
    return variable


@op("Variable Store Load", lambda type: True)
def through_memory(b: Draft, x: Operand) -> Operand:
    variable = _variable_holding(b, x)
    if b.chance("overwrite", 4):
        _store(b, variable, variable, b.operand(x.type))
    return _load(b, variable, x.type)


@op("AccessChain", lambda type: type.kind in ("vector", "array"))
def access_chain(b: Draft, x: Operand) -> Operand:
    variable, part = _variable_holding(b, x), x.type.member
    position = b.position(x.type.lanes, _POSITION)
    text = f"{variable}[{position}] : {variable.type}, {_POSITION} -> {_pointer(part)}"
    pointer = b.emit(text, _pointer(part))
    if not b.chance("store"):
        return _load(b, pointer, part)
    _store(b, variable, pointer, b.operand(part))
    return _load(b, variable, x.type)
