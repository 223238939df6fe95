"""A module's own variables. One that is bound goes by its binding, and any other by its name."""

from verify.dialects.forms import require_same
from verify.dialects.memref.forms import Number
from verify.dialects.spirv.built_ins import BUILT_INS, built_in
from verify.dialects.spirv.forms import checked, new_dialect, pointer
from verify.ir.attributes import spell
from verify.ir.errors import Unsupported, require
from verify.ir.program import Operation
from verify.ir.text.attr_kinds import Switch, SymbolName, SymbolRef
from verify.ir.text.custom import Custom, Parser, Writer, words
from verify.ir.text.syntax import Attr, Form
from verify.ir.traits import NO_TRAITS, PURE
from verify.semantics import allocations
from verify.semantics.bindings import PUSH_CONSTANTS, binding_name
from verify.semantics.buffers import Buffer
from verify.semantics.exact import Exact
from verify.semantics.given import pointee_size
from verify.semantics.machine import Machine
from verify.semantics.memory import Allocation
from verify.semantics.pointers import Pointer
from verify.semantics.storage import size_of

dialect = new_dialect(NO_TRAITS)
op = dialect.op

_READ_ONLY = ("Input", "PushConstant", "UniformConstant")


def _read(p: Parser) -> None:
    p.attr("sym_name")
    if p.accept("initializer"):
        raise Unsupported("a variable with an initializer")
    if p.accept("bind"):
        numbers = p.enclosed("(", p.integer)
        require(len(numbers) == 2, "needs a set and a binding")
        p.attributes["descriptor_set"], p.attributes["binding"] = numbers
    elif p.accept("built_in"):
        p.expect("(")
        p.attributes["built_in"] = p.word()
        p.expect(")")
    p.dictionary()
    p.expect(":")
    p.attributes["type"] = p.type()


def _write(w: Writer, op: Operation) -> str:
    decoration, inline = "", ["sym_name", "type"]
    if None not in (op["descriptor_set"], op["binding"]):
        decoration = f"bind({op['descriptor_set']}, {op['binding']})"
        inline += ["descriptor_set", "binding"]
    elif op["built_in"]:
        decoration = f"built_in({spell(op['built_in'])})"
        inline.append("built_in")
    return words(w.attr("sym_name"), decoration, w.dictionary(*inline), f": {op['type']}")


def _typing(op: Operation) -> None:
    require(pointer(op["type"]).storage not in ("Function", "Generic"), "needs another storage")


_ATTRIBUTES = (
    *(SymbolName(), Attr("type"), Number("descriptor_set", None), Number("binding", None)),
    Attr("built_in", None),
    *map(Switch, ("aliased", "restrict", "coherent", "non_writable", "non_readable")),
)


@op("spirv.GlobalVariable", Form(Custom(_read, _write), _typing, 0, 0, _ATTRIBUTES))
def global_variable(m: Machine) -> list[Pointer]:
    return []


def _name(declared: Operation) -> str:
    if declared["binding"] is not None:
        return binding_name(declared["descriptor_set"] or 0, declared["binding"])
    if pointer(declared["type"]).storage == "PushConstant":
        return PUSH_CONSTANTS
    return declared["built_in"] or f"@{declared.symbol}"


def _allocation(m: Machine, declared: Operation) -> Allocation:
    type, name = pointer(declared["type"]), _name(declared)
    scalar = allocations.cell_type(m, type.element)
    if type.storage == "Workgroup":
        size = Exact(size_of(m, type.element))
        return allocations.private(m, name, size, allocations.undefined(m, scalar))
    size = pointee_size(m, name, type.element)
    m.record.globals.setdefault(name, type)
    return allocations.shared(m, name, size, scalar, read_only=type.storage in _READ_ONLY)


def _linking(op: Operation, declared: Operation) -> None:
    require(declared.name == "spirv.GlobalVariable", f"names a {declared.name}")
    require_same(op.type, declared["type"])


def _address_typing(op: Operation) -> None:
    pointer(op.type)


_ADDRESS_OF = Form(
    "$variable $attrs : $R",
    _address_typing,
    0,
    attributes=(SymbolRef("variable"),),
    traits=PURE,
    linking=_linking,
)


@op("spirv.mlir.addressof", checked(_ADDRESS_OF))
def address_of(m: Machine) -> Pointer:
    declared = m.placed.symbol(m["variable"])
    name = _name(declared)
    if m.invocation and declared["built_in"] in BUILT_INS:
        return built_in(m, declared["built_in"], pointer(declared["type"]).element)
    given: Pointer | None = m.record.bound.get(name)
    start = given or Pointer(Buffer.of(m.record.named.get(name) or _allocation(m, declared)))
    read_only = declared["non_writable"] or pointer(declared["type"]).storage in _READ_ONLY
    return start.restricted(read_only=read_only, write_only=declared["non_readable"])
