"""What makes a function a shader, and says how it is launched."""

import re
from collections.abc import Mapping
from dataclasses import field
from typing import Any

from verify.dialects.gpu import sizes_in
from verify.dialects.spirv.built_ins import BUILT_INS
from verify.dialects.spirv.forms import new_dialect
from verify.ir.attributes import Attribute, Constant, Opaque, Symbol, spell
from verify.ir.errors import IllTyped, Unsupported, require
from verify.ir.program import Operation, Placed
from verify.ir.text.attr_kinds import Integers, SymbolRef
from verify.ir.text.custom import Custom, Parser, Writer, words
from verify.ir.text.syntax import Attr, Form
from verify.ir.traits import NO_TRAITS
from verify.records import frozen
from verify.semantics.launch import Axes, Launch, axes
from verify.semantics.machine import Machine

dialect = new_dialect(NO_TRAITS)
op = dialect.op

_ABI = "spirv.entry_point_abi"
_SIZE = re.compile(r"(?:workgroup|local)_size\s*=\s*(?:\[([\d,\s]*)\]|dense<\[?([\d,\s]*))")


@frozen
class _Named(Attr):
    """A word, which a dictionary holds as `#spirv.name<word>`, or up to version 15 as a number."""

    numbers: Mapping[int, str] = field(default_factory=dict)

    def decode(self, written: Attribute) -> str:
        if isinstance(written, Opaque) and written.body:
            return written.body
        if isinstance(written, Constant) and written.signed in self.numbers:
            return self.numbers[written.signed]
        raise Unsupported(f"the {self.name} {spell(written)}")

    def encode(self, value: Any, version: int) -> str:
        return f"#spirv.{self.name}<{value}>"


class _Interface(Attr):
    def decode(self, written: Attribute) -> tuple[Attribute, ...]:
        if not (isinstance(written, tuple) and all(isinstance(x, Symbol) for x in written)):
            raise IllTyped(f"'{self.name}' must be an array of symbols")
        return written


def _read_entry(p: Parser) -> None:
    p.attributes["execution_model"] = p.word()
    p.attr("fn")
    interface = p.separated(p.attribute) if p.accept(",") else []
    p.attributes["interface"] = _Interface("interface").decode(tuple(interface))


def _write_entry(w: Writer, op: Operation) -> str:
    return words(spell(op["execution_model"]), ", ".join(map(str, (op["fn"], *op["interface"]))))


_ENTRY = Form(
    Custom(_read_entry, _write_entry),
    lambda op: None,
    0,
    0,
    (
        _Named("execution_model", numbers={5: "GLCompute", 6: "Kernel"}),
        SymbolRef("fn"),
        _Interface("interface"),
    ),
)


def _read_mode(p: Parser) -> None:
    p.attr("fn")
    p.attributes["execution_mode"] = p.word()
    p.attributes["values"] = tuple(p.separated(p.integer) if p.accept(",") else ())


def _write_mode(w: Writer, op: Operation) -> str:
    return words(str(op["fn"]), ", ".join([spell(op["execution_mode"]), *map(str, op["values"])]))


def _mode_typing(op: Operation) -> None:
    if op["execution_mode"] == "LocalSize":
        require(len(op["values"]) == 3 and axes(op["values"]), "needs three sizes above 0")


_MODE = Form(
    Custom(_read_mode, _write_mode),
    _mode_typing,
    0,
    0,
    (
        SymbolRef("fn"),
        _Named("execution_mode", numbers={17: "LocalSize", 18: "LocalSizeHint"}),
        Integers("values", suffix=" : i32"),
    ),
)


@op("spirv.EntryPoint", _ENTRY)
@op("spirv.ExecutionMode", _MODE)
def declaration(m: Machine) -> list[Any]:
    return []


def _size_before_lowering(abi: Attribute) -> Axes | None:
    if isinstance(abi, Mapping):
        return sizes_in(abi.get("local_size"))
    found = _SIZE.search(str(abi))
    sizes = [int(x) for x in re.findall(r"\d+", found[1] or found[2] or "")] if found else []
    return axes(sizes * 3 if found and found[2] and len(sizes) == 1 else sizes)


@dialect.launch
def entry_point(placed: Placed) -> Launch | None:
    function, declarations = placed.function, placed.declarations()
    modes = (each for each in declarations if each.name == "spirv.ExecutionMode")
    sizes = [axes(each["values"]) for each in modes if each["execution_mode"] == "LocalSize"]
    if len(set(sizes)) > 1:
        raise Unsupported("LocalSize modes that disagree")
    if sizes:
        return Launch(sizes[0])
    if _ABI in function.attributes:
        return Launch(_size_before_lowering(function.attributes[_ABI]))
    if any(each.name == "spirv.EntryPoint" for each in declarations):
        return Launch()
    names = (name for each in placed.with_callees() for name in each.references)
    used = (placed.modules[-1].other_named.get(name) for name in names)
    reads_ids = any(
        isinstance(x, Operation) and x.attributes.get("built_in") in BUILT_INS for x in used
    )
    return Launch() if reads_ids else None
