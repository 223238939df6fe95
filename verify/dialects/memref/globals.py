"""A module's own memrefs."""

from math import prod
from typing import Any

from verify.dialects.forms import require_same
from verify.dialects.memref.allocations import ALIGNMENT
from verify.dialects.memref.forms import INLINE_SINCE, memref
from verify.ir.attributes import UNIT, Attribute, Constant, spell
from verify.ir.errors import Unsupported, require
from verify.ir.program import Operation
from verify.ir.text.attr_kinds import DenseElements, Switch, SymbolName, SymbolRef
from verify.ir.text.custom import Custom, Parser, Writer, words
from verify.ir.text.syntax import Attr, Form
from verify.ir.traits import PURE
from verify.ir.types import MemRefType, TensorType, element_of, lane_types
from verify.semantics import allocations, carriers
from verify.semantics.buffers import Buffer
from verify.semantics.definition import Dialect
from verify.semantics.exact import Exact
from verify.semantics.machine import Machine
from verify.semantics.memory import Allocation
from verify.semantics.storage import size_of
from verify.semantics.views import View, index_constant

dialect = Dialect()
op = dialect.op


class _InitialValue(DenseElements):
    """Dense elements, or `UNIT` for `uninitialized`."""

    def decode(self, written: Attribute) -> Any:
        return written if written == UNIT else super().decode(written)


_INITIAL = _InitialValue("initial_value", None)


def _read_value(p: Parser, type: MemRefType) -> Attribute:
    tensor, word = TensorType(type.shape, type.element), p.word()
    if word == "dense":
        return p.reader.dense(tensor)
    if word == "dense_resource":
        return p.reader.resource(tensor)
    if word != "uninitialized":
        raise Unsupported(f"the constant {word}")
    return UNIT


def _read(p: Parser) -> None:
    if p.sees('"'):
        p.attributes["sym_visibility"] = p.word()
    p.attr("constant")
    p.attr("sym_name")
    p.expect(":")
    p.attributes["type"] = type = memref(p.type())
    if p.accept("="):
        p.attributes["initial_value"] = _INITIAL.decode(_read_value(p, type))
    p.attr("alignment")
    p.dictionary()


def _write(w: Writer, op: Operation) -> str:
    value, visibility = op["initial_value"], op["sym_visibility"]
    text = "uninitialized" if value == UNIT else str(value).rpartition(" : ")[0]
    inline = ("alignment",) if w.version >= INLINE_SINCE else ()
    return words(
        spell(visibility) if visibility else "",
        w.attr("constant"),
        f"{w.attr('sym_name')} : {op['type']}",
        f"= {text}" if value else "",
        *map(w.attr, inline),
        w.dictionary("sym_visibility", "constant", "sym_name", "type", "initial_value", *inline),
    )


def _typing(op: Operation) -> None:
    type, value = memref(op["type"]), op["initial_value"]
    require(type.is_static, f"needs a static shape, not {type}")
    if isinstance(value, Constant):
        require_same(value.type, TensorType(type.shape, type.element))


_ATTRIBUTES = (
    *(SymbolName(), Attr("sym_visibility", None), Switch("constant"), Attr("type")),
    *(_INITIAL, ALIGNMENT),
)


@op("memref.global", Form(Custom(_read, _write), _typing, 0, 0, _ATTRIBUTES))
def global_(m: Machine) -> list[View]:
    return []


def _bits(m: Machine, value: Constant) -> str:
    """In the order of memory."""
    width = size_of(m, lane_types(element_of(value.type))[0])
    return "".join(f"{lane % (1 << width):0{width}b}"[::-1] for lane in value.all_lanes())


def _require_same_start(m: Machine, declared: Operation, target: Machine) -> None:
    """Both sides are given the same contents, which holds only if they start with the same."""
    other = target.placed.modules[-1].other_named.get(declared.symbol)
    ours = declared["initial_value"]
    if isinstance(other, Operation) and other.name == declared.name and isinstance(ours, Constant):
        theirs = other["initial_value"]
        if theirs != ours and not (
            isinstance(theirs, Constant) and _bits(m, theirs).startswith(_bits(m, ours))
        ):
            raise Unsupported(f"@{declared.symbol} with another initial value in the target")


def _allocation(m: Machine, declared: Operation) -> Allocation:
    """An earlier call may have changed a global, so only a constant has its initial value."""
    type: MemRefType = declared["type"]
    name, value, constant = f"@{declared.symbol}", declared["initial_value"], declared["constant"]
    scalar = allocations.cell_type(m, type.element)
    size = Exact(prod(type.shape) * size_of(m, type.element))
    initial = None
    if m.rival and not (constant or type.is_workgroup):
        _require_same_start(m, declared, m.rival)
    if isinstance(value, Constant) and (constant or m.setup.first_call):
        initial = allocations.listed(m, carriers.constant_lanes(m, value), scalar)
    if type.is_workgroup or (initial and constant):
        return allocations.private(m, name, size, initial, read_only=constant)
    return allocations.shared(m, name, size, scalar, read_only=constant, initial=initial)


def _get_typing(op: Operation) -> None:
    memref(op.type)


def _linking(op: Operation, declared: Operation) -> None:
    require(declared.name == "memref.global", f"names a {declared.name}")
    require_same(op.type, declared["type"])


_GET = Form(
    "$name : $R $attrs", _get_typing, 0, 1, (SymbolRef("name"),), traits=PURE, linking=_linking
)


@op("memref.get_global", _GET)
def get_global(m: Machine) -> View:
    type, declared = memref(m.op.type), m.placed.symbol(m["name"])
    if type.layout:
        raise Unsupported("a global with a layout")
    allocation = m.record.named.get(f"@{declared.symbol}") or _allocation(m, declared)
    sizes = tuple(index_constant(m, size) for size in type.shape)
    view = View.contiguous(m, Buffer.of(allocation), type.element, sizes)
    m.record.globals[f"@{declared.symbol}"] = type
    return view
