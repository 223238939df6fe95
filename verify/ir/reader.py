"""Reading modules and functions. A fault inside a function costs only that function."""

import re
import sys
from dataclasses import replace
from typing import Any

from verify.ir.attributes import UNIT, Attribute
from verify.ir.cursor import STRING, WORD
from verify.ir.errors import MAX_FILE_BYTES, MAX_NESTING, LimitError, ReadError, Source, TypingError
from verify.ir.program import Function, Module, Operation, Value
from verify.ir.read_ops import SSA_NAME, OpReader
from verify.ir.syntax import OpSyntax, OpTable
from verify.ir.types import FunctionType, Type

_FUNCTIONS = {
    **dict.fromkeys(("func.func", "func", "builtin.func"), "func.func"),
    **dict.fromkeys(("spirv.func", "spv.func"), "spirv.func"),
    "gpu.func": "gpu.func",
}
_MODULES = {
    **dict.fromkeys(("module", "builtin.module"), "module"),
    **dict.fromkeys(("spirv.module", "spv.module"), "spirv.module"),
    "gpu.module": "gpu.module",
}
_ALIAS = re.compile(r"[#!][\w$.-]+(?=\s*=)", re.ASCII)
_LABEL = re.compile(r"\^[\w$.-]+", re.ASCII)
_HEAD = re.compile(rf"{STRING.pattern}|{WORD.pattern}", re.ASCII)
_BRACE = re.compile(rf"{STRING.pattern}|//[^\n]*|[{{}}]")
_FRAMES_PER_LEVEL = 8


def read(source: Source | str, table: OpTable[OpSyntax]) -> Module:
    """Raises `ReadError` for a fault outside any function. One inside is kept in its `error`."""
    source = Source(source) if isinstance(source, str) else source
    if len(source.text) > MAX_FILE_BYTES:
        raise LimitError(source, 0, f"the file is past the limit of {MAX_FILE_BYTES >> 20} MB")
    sys.setrecursionlimit(max(sys.getrecursionlimit(), 1000 + _FRAMES_PER_LEVEL * MAX_NESTING))
    return _ModuleReader(source, table).file()


class _ModuleReader(OpReader):
    _body_start: int | None

    def file(self) -> Module:
        self.alias_texts: dict[str, str] = {}
        items = self._items()
        if not self.finished:
            raise self.expected("a function or a module")
        only = items[0] if len(items) == 1 else None
        module = only if isinstance(only, Module) and only.kind == "module" else Module(items)
        return replace(module, aliases=self.alias_texts)

    def _items(self) -> tuple[Function | Module | str, ...]:
        items: list[Function | Module | str] = []
        names: set[str] = set()
        while not (self.finished or self.sees("}")):
            start = self.at
            head = (self.peek(_HEAD) or "").strip('"')
            if alias := self.take(_ALIAS):
                self._alias(alias, start)
            elif self.sees("{-#"):  # Resources, which only unmodelled attributes refer to.
                self.skip_brackets()
            elif head in _MODULES:
                items.append(self._module(_MODULES[head]))
            elif head in _FUNCTIONS:
                function = self._function(_FUNCTIONS[head])
                if function.name in names and function.error is None:
                    error = self.fail(f"redefinition of @{function.name}", start)
                    function = replace(function, error=error)
                names.add(function.name)
                items.append(function)
            elif "." in head or self.sees("%"):
                self.take(_HEAD if head else SSA_NAME)
                self.skip_statement()
                items.append(self.text[start : self.end])
            else:
                raise self.expected("a function or a module")
        return _with_checked_calls(items, self.source)

    def _alias(self, alias: str, start: int) -> None:
        self.expect("=")
        if alias[0] == "#":
            self.define_attribute(alias)
        else:
            self.accept_word("type")
            self.define_type(alias, self.type())
        self.alias_texts[alias] = self.text[start : self.end]

    def _module(self, kind: str) -> Module:
        if self.sees('"'):
            attributes = self._generic_head()
            self._block_arguments()
            items = self._items()
            attributes |= self._generic_tail()
            name = str(attributes.pop("sym_name", ""))
            models = [attributes.pop(key, None) for key in ("addressing_model", "memory_model")]
            header = " ".join(getattr(model, "body", None) or "" for model in models).strip()
            if kind == "spirv.module":
                header = header or "Logical GLSL450"
                if vce := attributes.pop("vce_triple", None):
                    header += f" requires {vce}"
            return Module(items, attributes, kind, name, header)
        self.take(WORD)
        name, start = self.symbol() if self.sees("@") else "", self.at
        while not (self.sees("{") or self.peek(WORD) == "attributes"):
            if self.sees(("<", "[")):
                self.skip_brackets()
            elif self.sees("#"):
                self.attribute()
            else:
                self.need(WORD, "'{'")
        header = self.text[start : max(start, self.end)].replace("#spv.", "#spirv.")
        attributes = self.dictionary() if self.accept_word("attributes") else {}
        self.open("{")
        items = self._items()
        self.close("}")
        self.skip_location()
        return Module(items, attributes, kind, name, header)

    def _generic_head(self) -> dict[str, Attribute]:
        """From the quoted name up to the first op of the region."""
        self.string()
        self.expect("(")
        self.expect(")")
        properties = self.enclosed("<", self.dictionary) if self.sees("<") else []
        self.expect("(")
        self.open("{")
        return properties[0] if properties else {}

    def _generic_tail(self) -> dict[str, Attribute]:
        self.close("}")
        self.expect(")")
        attributes = self.optional_dictionary()
        self.expect(":")
        self.function_type()
        self.skip_location()
        return attributes

    def _function(self, kind: str) -> Function:
        start, depth = self.at, self.depth
        self.scope, self.lossy = {}, False
        self._name, self._body_start = "", None
        try:
            function = (
                self._generic_function(kind) if self.sees('"') else self._custom_function(kind)
            )
        except ReadError as error:
            self.depth = depth
            self._skip_function(start, error)
            text = self.text[start : self.end]
            return Function(
                self._name, (), (), (), kind, verbatim=text, error=error, span=(start, self.end)
            )
        function = _as_returned(function)
        return replace(
            function,
            verbatim=self.text[start : self.end] if self.lossy else None,
            error=self._check_signature(function, start),
            span=(start, self.end),
        )

    def _skip_function(self, start: int, error: ReadError) -> None:
        """Move past a function that holds `error`, or raise it if the function has no clear end."""
        if not self._name or (isinstance(error, LimitError) and "nesting" in error.cause):
            raise error
        depth = 0
        for found in _BRACE.finditer(self.text, self._body_start or start):
            depth += {"{": 1, "}": -1}.get(found[0], 0)
            if found[0] == "}" and depth <= 0:
                self.move(found.end())
                if self.sees(")") and self.text[start] == '"':
                    self.depth += 1
                    self.at = found.start()
                    self._generic_tail()
                elif self._body_start is None and not (self.finished or self.starts_line):
                    continue  # That closed a dictionary in the signature.
                self.skip_location()
                return
        raise error

    def _custom_function(self, kind: str) -> Function:
        self.take(WORD)
        visibility = next(filter(self.accept_word, ("private", "public", "nested")), "")
        self._name = self.symbol()
        arguments = tuple(self.enclosed("(", self._argument))
        results: list[Type] = []
        if self.accept("->"):
            results = self.enclosed("(", self._result) if self.sees("(") else [self.type()]
        attributes: dict[str, Attribute] = {}
        if kind == "spirv.func":
            attributes["function_control"] = self.string()
        while kind == "gpu.func" and any(map(self.accept_word, ("workgroup", "private"))):
            self.lossy = True
            self.enclosed("(", self._argument)
        if kind == "gpu.func" and self.accept_word("kernel"):
            attributes["gpu.kernel"] = UNIT
        if self.accept_word("attributes"):
            attributes |= self.dictionary()
        body: tuple[Operation, ...] = ()
        if self.sees("{") and not self.sees("{-#"):
            self._body_start = self.at
            self.open("{")
            arguments = self._block_arguments() or arguments
            body = self._block()
            if not body:
                raise self.fail("a function's body must end with a return")
            self.close("}")
        self.skip_location()
        return Function(self._name, arguments, tuple(results), body, kind, visibility, attributes)

    def _generic_function(self, kind: str) -> Function:
        start = self.at
        attributes: dict[str, Any] = self._generic_head()
        self._name = str(attributes.get("sym_name", ""))
        self._body_start = self.text.rfind("{", start, self.end)
        arguments, body = self._block_arguments(), self._block()
        attributes |= self._generic_tail()
        name = attributes.pop("sym_name", None)
        type = attributes.pop("function_type", None) or attributes.pop("type", None)
        if not isinstance(name, str) or not isinstance(type, FunctionType):
            raise self.fail("a function needs 'sym_name' and 'function_type'", start)
        if not body:
            arguments = tuple(map(Value, type.inputs))
        if tuple(argument.type for argument in arguments) != type.inputs:
            raise TypingError(self.source, start, "the block's arguments differ from the signature")
        visibility = str(attributes.pop("sym_visibility", ""))
        for key in ("arg_attrs", "res_attrs", "function_control", "workgroup_attributions"):
            attributes.pop(key, None)
        return Function(name, arguments, type.results, body, kind, visibility, attributes)

    def _argument(self) -> Value:
        at, name = self.at, self.take(SSA_NAME)
        if name:
            self.expect(":")
        type = self._result()
        self.skip_location()
        return self.define(name, Value(type, name[1:]), at) if name else Value(type)

    def _result(self) -> Type:
        type = self.type()
        self.optional_dictionary()
        return type

    def _block_arguments(self) -> tuple[Value, ...]:
        if not self.take(_LABEL):
            return ()
        arguments = self.enclosed("(", self._argument) if self.sees("(") else []
        self.expect(":")
        return tuple(arguments)

    def _block(self) -> tuple[Operation, ...]:
        ops: list[Operation] = []
        while not self.sees("}"):
            if self.take(_LABEL):
                while not (self.finished or self.sees("}")):
                    self.take(_HEAD) or self.take(_LABEL) or self.take(SSA_NAME)
                    self.skip_statement()
                self.lossy = True
                return (*ops, Operation("^block", (), (), unmodelled="control flow"))
            if ops and self._is_terminator(ops[-1]):
                raise self.expected("'}' after the return")
            ops.append(self.operation())
        return tuple(ops)

    def _is_terminator(self, op: Operation) -> bool:
        return not op.unmodelled and self.table.ops[op.name].terminator

    def _check_signature(self, function: Function, start: int) -> ReadError | None:
        if not function.body or function.body[-1].unmodelled:
            return None
        last = function.body[-1]
        if not self._is_terminator(last):
            cause = "must end with a return"
        elif last.dialect != "spirv" and function.kind != f"{last.dialect}.func":
            cause = f"is a {function.kind}, and cannot end with {last.name}"
        elif last.operand_types != function.result_types:
            returned, declared = map(_listed, (last.operand_types, function.result_types))
            cause = f"returns ({returned}), but its signature says ({declared})"
        elif function.kind == "spirv.func" and len(function.result_types) > 1:
            cause = "is a spirv.func, and can have only one result"
        else:
            return None
        return TypingError(self.source, start, f"@{function.name} {cause}")


def _as_returned(function: Function) -> Function:
    """A half-finished conversion may convert a func.func's return and not its signature."""
    last = function.body[-1] if function.body and function.kind == "func.func" else None
    if last and last.dialect == "spirv" and not last.results and not last.unmodelled:
        same_count = len(last.operands) == len(function.result_types)
        return replace(function, result_types=last.operand_types) if same_count else function
    return function


def _listed(types: tuple[Type, ...]) -> str:
    return ", ".join(map(str, types))


def _with_checked_calls(
    items: list[Function | Module | str], source: Source
) -> tuple[Function | Module | str, ...]:
    functions = {item.name: item for item in items if isinstance(item, Function)}

    def checked(function: Function) -> Function:
        for call in (op for op in function.body if "callee" in op.attributes):
            callee = functions.get(call["callee"])
            if callee is None:
                cause = "which is not in its module"
            elif callee.error is None and (
                call.operand_types != tuple(argument.type for argument in callee.arguments)
                or tuple(result.type for result in call.results) != callee.result_types
            ):
                cause = "with types that differ from its signature"
            else:
                continue
            cause = f"@{function.name} calls @{call['callee']}, {cause}"
            return replace(function, error=TypingError(source, function.span[0], cause))
        return function

    return tuple(checked(item) if isinstance(item, Function) else item for item in items)
