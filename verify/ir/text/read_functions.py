"""Reading functions. A fault inside one costs only that function."""

import re
from dataclasses import dataclass, field
from typing import Any

from verify.ir.attributes import UNIT, Attribute
from verify.ir.errors import ReadError, TypingError
from verify.ir.program import Function, Operation, Region, Value
from verify.ir.text.boundaries import FUNCTION_START, end_of_function, skip_statement
from verify.ir.text.cursor import WORD, NestingError
from verify.ir.text.function_rules import operand_fault, return_fault, stand_in, value_attributes
from verify.ir.text.read_ops import SSA_NAME
from verify.ir.text.recall_ops import RecallingReader
from verify.ir.text.symbols import symbol_defined
from verify.ir.types import FunctionType, Type

_LABEL = re.compile(r"\^[\w$.-]+", re.ASCII)
_VISIBILITY = re.compile(r"(?:private|public|nested)\b")
_ATTRIBUTIONS = "workgroup or private memory"
_SIGNATURE_LINE = re.compile(r'\([^\n"{]{1,400}(?= (?:"None" )?\{\n)')

_Declared = tuple[str, Type, dict[str, Attribute]]
"""An argument or a result: its name if it has one, its type and its attributes."""

_known_signatures: dict[str, tuple[list[_Declared], list[_Declared]]] = {}


@dataclass
class _Parts:
    """What either syntax says of a function."""

    name: str
    visibility: str
    arguments: tuple[Value, ...] = ()
    result_types: tuple[Type, ...] = ()
    body: tuple[Operation, ...] = ()
    attributes: dict[str, Attribute] = field(default_factory=dict)
    unmodelled: list[str] = field(default_factory=list)


class FunctionReader(RecallingReader):
    has_lost_track = False
    """Whether a broken function was skipped, and with it perhaps the brace of its module."""

    def function(self, kind: str) -> Function:
        start, depth = self.at, self.depth
        self.scope, self._last_op_at = {}, start
        try:
            parts = self._generic_function() if self.sees('"') else self._custom_function(kind)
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

    def block_arguments(self) -> tuple[Value, ...]:
        if not self.take(_LABEL):
            return ()
        at, arguments = self.at, self.enclosed("(", self._argument) if self.sees("(") else []
        self.expect(":")
        return self._defined(arguments, at)

    def _custom_function(self, kind: str) -> _Parts:
        self.take(WORD)
        visibility = self.take(_VISIBILITY) or ""
        parts = _Parts(self.symbol(), visibility)
        at = self.at
        arguments, results = self.recall(_SIGNATURE_LINE, _known_signatures, self._signature)
        parts.arguments = self._defined(arguments, at)
        parts.result_types = tuple([type for _, type, _ in results])
        for key, declared in (("arg_attrs", arguments), ("res_attrs", results)):
            if any(dictionaries := [dictionary for _, _, dictionary in declared]):
                parts.attributes[key] = tuple(dictionaries)
        if kind == "spirv.func":
            parts.attributes["function_control"] = self.string()
        elif kind == "gpu.func":
            while self.accept_word("workgroup") or self.accept_word("private"):
                if self._defined(self.enclosed("(", self._argument), at):
                    parts.unmodelled.append(_ATTRIBUTIONS)
            if self.accept_word("kernel"):
                parts.attributes["gpu.kernel"] = UNIT
        if self.accept_word("attributes"):
            parts.attributes |= self.dictionary()
        if self.sees("{") and not self.sees("{-#"):
            self.open("{")
            if self.sees("^"):
                at, types = self.at, tuple(argument.type for argument in parts.arguments)
                parts.arguments = self._agreed(self.block_arguments(), types, at)
            parts.body = self._block()
            if not parts.body:
                raise self.fail("a function's body must end with a return")
            self.close("}")
        elif kind != "spirv.func" and visibility in ("", "public"):
            raise self.expected("'{', since only a private function may have no body")
        self.skip_location()
        return parts

    def _signature(self) -> tuple[list[_Declared], list[_Declared]]:
        arguments = self.enclosed("(", self._argument)
        if not self.accept("->"):
            return arguments, []
        results = self.enclosed("(", self._result) if self.sees("(") else [("", self.type(), {})]
        return arguments, results

    def _generic_function(self) -> _Parts:
        start = self.at
        attributes: dict[str, Any] = self.generic_head()
        arguments, body = self.block_arguments(), self._block()
        attributes |= self.generic_tail()
        name = attributes.pop("sym_name", None)
        type = attributes.pop("function_type", None) or attributes.pop("type", None)
        if not isinstance(name, str) or not isinstance(type, FunctionType):
            raise self.fail("a function needs 'sym_name' and 'function_type'", start)
        parts = _Parts(name, str(attributes.pop("sym_visibility", "")), (), type.results, body)
        if attributes.pop("workgroup_attributions", None) and len(arguments) > len(type.inputs):
            arguments, parts.unmodelled = arguments[: len(type.inputs)], [_ATTRIBUTIONS]
        attributes.pop("function_control", None)  # A hint for inlining.
        arguments = arguments if body else tuple(map(Value, type.inputs))
        parts.arguments, parts.attributes = self._agreed(arguments, type.inputs, start), attributes
        return parts

    def _agreed(
        self, arguments: tuple[Value, ...], types: tuple[Type, ...], at: int
    ) -> tuple[Value, ...]:
        if tuple(argument.type for argument in arguments) != types:
            raise TypingError(self.source, at, "the block's arguments differ from the signature")
        return arguments

    def _defined(self, arguments: list[_Declared], at: int) -> tuple[Value, ...]:
        return tuple(
            [
                self.define(name, Value(type, name[1:]), at) if name else Value(type)
                for name, type, _ in arguments
            ]
        )

    def _argument(self) -> _Declared:
        if name := self.take(SSA_NAME):
            self.expect(":")
        declared = self._result(name or "")
        self.skip_location()
        return declared

    def _result(self, name: str = "") -> _Declared:
        return name, self.type(), self.optional_dictionary()

    def _block(self) -> tuple[Operation, ...]:
        ops: list[Operation] = []
        while not self.sees(("}", "^")):
            self._last_op_at = self.at
            ops.append(op := self.operation())
            if op.is_terminator and not self.sees(("}", "^")):
                raise self.expected("'}' after the return")
        if self.sees("^"):
            ops.append(stand_in("control flow"))
            while not (self.finished or self.sees("}") or self.peek(FUNCTION_START)):
                self.move(self.at + 1)
                skip_statement(self)
        return tuple(ops)

    def _assembled(self, parts: _Parts, kind: str, start: int) -> Function:
        body, results, error = parts.body, parts.result_types, None
        if body and not (last := body[-1]).unmodelled:
            cause: str | None = "must end with a return"
            if last.is_terminator:
                # A half-finished conversion may convert a return and not its signature.
                half_done = kind == "func.func" and last.dialect == "spirv"
                if half_done and len(last.operands) == len(results):
                    results = last.operand_types
                cause = return_fault(kind, last, results)
            if cause:
                error = TypingError(self.source, self._last_op_at, f"@{parts.name} {cause}")
        if not error and (cause := operand_fault(body, self.table.operands_from)):
            error = TypingError(self.source, start, f"@{parts.name} {cause}")
        if body and (names := [*parts.unmodelled, *value_attributes(parts.attributes)]):
            body = (*map(stand_in, names), *body)
        verbatim = self.text[start : self.end] if any([op.unmodelled for op in body]) else None
        head = parts.name, Region.of(parts.arguments, body), results, kind, parts.visibility
        return Function(*head, parts.attributes, verbatim, error, (start, self.end))
