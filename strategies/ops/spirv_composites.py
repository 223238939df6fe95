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


def new_variable(b: Draft, type: Type) -> Operand:
    return b.emit(f": {_pointer(type)}", _pointer(type), op="spirv.Variable")


def storing(pointer: Operand, value: Operand) -> str:
    return f'spirv.Store "Function" {pointer}, {value} : {value.type}'


def _store(b: Draft, variable: Operand, pointer: Operand, value: Operand) -> None:
    """It matters as long as the variable does."""
    b.size += 1
    b.verbatim(storing(pointer, value), [variable])


def load(b: Draft, pointer: Operand, type: Type) -> Operand:
    return b.emit(f'"Function" {pointer} : {type}', type, op="spirv.Load")


def _variable_holding(b: Draft, x: Operand) -> Operand:
    variable = new_variable(b, x.type)
    _store(b, variable, variable, x)
    return variable


@op("Variable Store Load", lambda type: True)
def through_memory(b: Draft, x: Operand) -> Operand:
    variable = _variable_holding(b, x)
    if b.chance("overwrite", 4):
        _store(b, variable, variable, b.operand(x.type))
    return load(b, variable, x.type)


def _into(b: Draft, pointer: Operand, whole: Type) -> Operand:
    position, type = b.position(whole.lanes, _POSITION), _pointer(whole.member)
    return b.emit(f"{pointer}[{position}] : {pointer.type}, {_POSITION} -> {type}", type)


@op("AccessChain", lambda type: type.kind in ("vector", "array"))
def access_chain(b: Draft, x: Operand) -> Operand:
    variable = _variable_holding(b, x)
    pointer, part = _into(b, variable, x.type), x.type.member
    if part.kind == "vector" and b.pick("deeper", (False, True, True), swept=False):
        pointer, part = _into(b, pointer, part), part.member
    if not b.chance("store"):
        return load(b, pointer, part)
    _store(b, variable, pointer, b.operand(part))
    return load(b, variable, x.type)
