"""Reading functions. A fault inside one costs only that function."""

import re
from dataclasses import field
from itertools import chain
from typing import Any

from verify.ir.attributes import UNIT, Attribute, Constant
from verify.ir.errors import ReadError, TypingError
from verify.ir.program import Block, Function, Region, Value
from verify.ir.text.boundaries import end_of_function
from verify.ir.text.cursor import WORD, NestingError
from verify.ir.text.function_rules import (
    ending_faults,
    operand_faults,
    return_fault,
    value_attributes,
    without_model,
)
from verify.ir.text.read_regions import Declared, RegionReader
from verify.ir.text.regex import Regex
from verify.ir.text.symbols import symbol_defined
from verify.ir.traits import TERMINATOR
from verify.ir.types import FunctionType, Type
from verify.records import dataclass, frozen

_VISIBILITY = Regex(r"(?:private|public|nested)\b")
_SIGNATURE_LINE = Regex(r'\([^\n"{]{1,400}(?= (?:"None" )?\{\n)')
_PLAIN_HEAD = Regex(rf"[a-z.]++ @({WORD.pattern})(?=\()", re.ASCII)
_NO_BODY = Region()


@frozen(eq=False)
class _Signature:
    arguments: list[Declared]
    results: tuple[Type, ...]
    attributes: dict[str, Attribute]


_known_signatures: dict[str, _Signature] = {}


@dataclass
class _Parts:
    """What either syntax says of a function."""

    name: str
    visibility: str
    result_types: tuple[Type, ...] = ()
    body: Region = _NO_BODY
    attributes: dict[str, Attribute] = field(default_factory=dict)
    workgroup: tuple[Value, ...] = ()
    private: tuple[Value, ...] = ()


class FunctionReader(RegionReader):
    has_lost_track = False
    """Whether a broken function was skipped, and with it perhaps the brace of its module."""

    def function(self, kind: str) -> Function:
        start, depth = self.at, self.depth
        self.scope, self.starts = {}, {}
        try:
            parts = self._generic_function(kind) if self.sees('"') else self._custom_function(kind)
        except NestingError:
            raise
        except ReadError as error:
            self.depth = depth
            return self.broken_function(start, error)
        return self._assembled(parts, kind, start)

    def broken_function(self, start: int, error: ReadError) -> Function:
        text = self.text[start : end_of_function(self.text, start)].rstrip()
        self.move(start + len(text))
        self.has_lost_track = True
        error = type(error)(*error.args)  # Without the frames that it was raised through.
        span = start, self.end
        return Function(
            symbol_defined(text), Region.of((), ()), (), verbatim=text, error=error, span=span
        )

    def generic_head(self) -> dict[str, Attribute]:
        """From the quoted name up to the first op of the region."""
        self.string()
        self.expect("(")
        self.expect(")")
        properties = self.properties()
        self.expect("(")
        self.open("{")
        return properties

    def generic_tail(self) -> dict[str, Attribute]:
        self.close("}")
        self.expect(")")
        attributes = self.optional_dictionary()
        self.expect(":")
        self.function_type()
        self.skip_location()
        return attributes

    def _custom_function(self, kind: str) -> _Parts:
        name, visibility = self._name_and_visibility()
        at = self.at
        signature = self.recall(_SIGNATURE_LINE, _known_signatures, self._signature)
        values = self.defined(signature.arguments, at)
        parts = _Parts(name, visibility, signature.results, _NO_BODY, dict(signature.attributes))
        if kind == "spirv.func":
            parts.attributes["function_control"] = self.string()
        elif kind == "gpu.func":
            parts.workgroup, parts.private = map(self._attributions, ("workgroup", "private"))
            if self.accept_word("kernel"):
                parts.attributes["gpu.kernel"] = UNIT
        if self.accept_word("attributes"):
            parts.attributes |= self.dictionary()
        if self.sees("{") and not self.sees("{-#"):
            self.open("{")
            at, is_labelled = self.at, self.sees("^")
            parts.body = self.blocks(() if is_labelled else values)
            if not (parts.body.blocks and parts.body.entry.ops):
                raise self.fail("a function's body must end with a return")
            if is_labelled:
                self._agreed(parts.body.entry.arguments, tuple(x.type for x in values), at)
            self.close("}")
        elif kind != "spirv.func" and visibility in ("", "public"):
            raise self.expected("'{', since only a private function may have no body")
        else:
            parts.body = Region.of(values, ())
        self.skip_location()
        return parts

    def _attributions(self, word: str) -> tuple[Value, ...]:
        at = self.at
        declared = self.enclosed("(", self.argument) if self.accept_word(word) else []
        return tuple(self.defined(declared, at))

    def _name_and_visibility(self) -> tuple[str, str]:
        if plain := _PLAIN_HEAD.match(self.text, self.at):
            self.end = self.at = plain.end()
            return plain[1], ""
        self.take(WORD)
        visibility = self.take(_VISIBILITY) or ""
        return self.symbol(), visibility

    def _signature(self) -> _Signature:
        arguments, results = self.enclosed("(", self.argument), list[Declared]()
        if self.accept("->"):
            is_list = self.sees("(")
            results = self.enclosed("(", self._result) if is_list else [("", self.type(), {})]
        attributes: dict[str, Attribute] = {}
        for key, declared in (("arg_attrs", arguments), ("res_attrs", results)):
            if any(dictionaries := [dictionary for _, _, dictionary in declared]):
                attributes[key] = tuple(dictionaries)
        return _Signature(arguments, tuple([type for _, type, _ in results]), attributes)

    def _generic_function(self, kind: str) -> _Parts:
        start = self.at
        attributes: dict[str, Any] = self.generic_head()
        body = self.blocks()
        attributes |= self.generic_tail()
        name = attributes.pop("sym_name", None)
        type = attributes.pop("function_type", None) or attributes.pop("type", None)
        if not isinstance(name, str) or not isinstance(type, FunctionType):
            raise self.fail("a function needs 'sym_name' and 'function_type'", start)
        parts = _Parts(name, str(attributes.pop("sym_visibility", "")), type.results)
        if not body.blocks:
            body = Region.of(map(Value, type.inputs), ())
        elif not body.entry.ops:
            raise self.fail("a function's body must end with a return", start)
        arguments = body.entry.arguments
        shared = attributes.pop("workgroup_attributions", None)
        if kind == "gpu.func":
            count = shared.lanes[0] if isinstance(shared, Constant) else 0
            arguments, more = arguments[: len(type.inputs)], arguments[len(type.inputs) :]
            parts.workgroup, parts.private = more[:count], more[count:]
            if attributes.pop("kernel", None):
                attributes["gpu.kernel"] = UNIT
        attributes.pop("function_control", None)  # A hint for inlining.
        self._agreed(arguments, type.inputs, start)
        parts.body = Region((Block(arguments, body.entry.ops), *body.blocks[1:]))
        parts.attributes = attributes
        return parts

    def _agreed(self, arguments: tuple[Value, ...], types: tuple[Type, ...], at: int) -> None:
        if tuple(argument.type for argument in arguments) != types:
            raise TypingError(self.source, at, "the block's arguments differ from the signature")

    def _result(self) -> Declared:
        return "", self.type(), self.optional_dictionary()

    def _assembled(self, parts: _Parts, kind: str, start: int) -> Function:
        body, results, error = parts.body, parts.result_types, None
        ops = list(body.walk())
        returns = [op for op in ops if op.traits >= TERMINATOR and op.is_return]
        # A half-finished conversion may convert a return and not its signature.
        half_done = kind == "func.func" and returns and returns[0].dialect == "spirv"
        if half_done and len(returns[0].operands) == len(results):
            results = returns[0].operand_types
        faults = chain(
            ending_faults(body) if ops or len(body.blocks) > 1 else (),
            ((op, cause) for op in returns if (cause := return_fault(kind, op, results))),
            operand_faults(ops, self.table.operands_from),
        )
        if fault := next(faults, None):
            at = self.starts.get(fault[0], start) if fault[0] else start
            error = TypingError(self.source, at, f"@{parts.name} {fault[1]}")
        verbatim = self.text[start : self.end] if any([op.unmodelled for op in ops]) else None
        head = parts.name, body, results, kind, parts.visibility, parts.attributes
        function = Function(
            *head, verbatim, error, (start, self.end), parts.workgroup, parts.private
        )
        names = [*value_attributes(parts.attributes)] if parts.attributes else ()
        return without_model(function, names, self.source) if ops and names else function
