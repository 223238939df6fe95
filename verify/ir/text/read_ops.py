"""Reading the ops of a block, in generic or custom syntax."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from verify.ir.attributes import Attribute
from verify.ir.errors import IllTyped, LimitError, ReadError, Source, TypingError, Unsupported
from verify.ir.program import Operation, Value
from verify.ir.text.boundaries import FUNCTION_KINDS, RESULTS, skip_statement
from verify.ir.text.cursor import WORD
from verify.ir.text.read_attributes import AttributeReader
from verify.ir.text.syntax import OpSyntax, OpTable, Spelling
from verify.ir.types import UNKNOWN, Type, opaque_part

SSA_NAME = re.compile(r"%[\w$.-]+", re.ASCII)
SSA_USE = re.compile(r"%[\w$.-]+(?:#[0-9]+)?", re.ASCII)
_ONE_RESULT = re.compile(r"(%[\w$.-]+)\s*=", re.ASCII)
_CONTINUATION = re.compile(r"[,:\[(<]|->|(?:to|from|into)\b")
_SEGMENT_KEYS = ("operandSegmentSizes", "operand_segment_sizes")
_SIZE_OF_RESULT = 32  # What one name of `%r:1000` counts for, in characters.
_UNREAD = Value(UNKNOWN)

_Forms = Sequence[tuple[OpSyntax, Spelling]]


@dataclass
class _PartlyRead:
    """What has been read of one op."""

    operands: list[Value] = field(default_factory=list)
    results: list[Type] | None = None
    attributes: dict[str, Any] = field(default_factory=dict)
    written: dict[str, Attribute] = field(default_factory=dict)


class OpReader(AttributeReader):
    def __init__(self, source: Source, table: OpTable[OpSyntax]) -> None:
        super().__init__(source)
        self.table = table
        self.scope: dict[str, Value] = {}

    def define(self, name: str, value: Value, at: int) -> Value:
        if name in self.scope:
            raise self.fail(f"redefinition of '{name}'", at)
        self.scope[name] = value
        return value

    def operation(self) -> Operation:
        start = self.at
        names = self._result_names()
        generic, at, depth = self.sees('"'), self.at, self.depth
        written = self.string() if generic else self.need(WORD, "an op")
        forms = self.table.readings.get(written.removeprefix("std."), ())
        if written in FUNCTION_KINDS:
            raise self.fail("expected '}' before the next function", at)
        after_name = self.end
        try:
            if generic:
                op = self._generic(written.removeprefix("std.") if forms else written, forms, names)
            elif forms:
                op = self._custom(forms, names)
            else:
                raise Unsupported(written)
        except Unsupported as unsupported:
            self.depth = depth
            self.move(after_name)
            skip_statement(self)
            unknown = tuple(Value(UNKNOWN) for _ in names)
            name = forms[0][0].name if forms else written
            op = Operation(
                name, (), unknown, unmodelled=str(unsupported) if forms else name or '""'
            )
        except IllTyped as broken:
            raise TypingError(self.source, at, f"'{written}' {broken}") from None
        self.skip_location()
        for name, result in zip(names, op.results, strict=False):
            self.define(name.removesuffix("#0"), result, start)
        return op

    def _result_names(self) -> list[str]:
        def group() -> list[str]:
            name = self.need(SSA_NAME, "a result name")
            if not self.accept(":"):
                return [name]
            count = self.integer()
            if count < 1:
                raise self.fail("a name needs at least one result")
            self.grow(count * _SIZE_OF_RESULT, self.at)
            return [f"{name}#{number}" for number in range(count)]

        if one := _ONE_RESULT.match(self.text, self.at):
            self.move(one.end())
            return [one[1]]
        if not self.sees("%"):
            return []
        names = [name for names in self.separated(group) for name in names]
        self.expect("=")
        return names

    def _sees_operand(self) -> bool:
        return self.sees("%") and not self.peek(RESULTS)

    def _operand(self) -> Value:
        at, name = self.at, self.need(SSA_USE, "an operand")
        value = self.scope.get(name.removesuffix("#0"))
        if value is None:
            raise self.fail(f"use of undefined value '{name}'", at)
        if value.type is UNKNOWN:
            raise Unsupported(UNKNOWN.kind)
        return value

    def _generic(self, name: str, forms: _Forms, names: list[str]) -> Operation:
        draft = _PartlyRead(self.enclosed("(", self._operand))
        draft.written = self.properties()
        if self.sees(("[", "(")):  # Successors or regions.
            raise Unsupported(name)
        at, discardable = self.at, self.optional_dictionary()
        if forms and (twice := draft.written.keys() & discardable.keys()):
            raise self.fail(f"duplicate attribute '{min(twice)}'", at)
        draft.written |= discardable
        self.expect(":")
        self._directive("$F", draft)
        if not forms:
            results = self._results(draft.results or [], names)
            return Operation(name, tuple(draft.operands), results, {}, draft.written, name or '""')
        entries = {entry.name: entry for entry, _ in forms}
        built = {name: self._finish(entry, draft, names) for name, entry in entries.items()}
        ops = [(built[entry.name], spelling) for entry, spelling in self.table.spelled[name]]
        op = next((op for op, form in ops if form.when is None or form.when(op)), ops[0][0])
        self.table.ops[op.name].check(op)
        return op

    def _custom(self, forms: _Forms, names: list[str]) -> Operation:
        """Try each spelling of the name. If none fits, report the one that read furthest."""
        start, depth = self.end, self.depth
        failures: list[tuple[int, Exception]] = []
        for entry, spelling in forms:
            try:
                op = self._finish(entry, self._follow(entry, spelling), names)
                if self.peek(_CONTINUATION) or self._sees_operand():
                    raise self.expected("the end of the op")
                entry.check(op)
                return op
            except LimitError:
                raise
            except (ReadError, IllTyped, Unsupported) as failure:
                fits = not isinstance(failure, ReadError)
                failures.append((2 * self.at + fits, failure))
                self.depth = depth
                self.move(start)
        raise max(failures, key=lambda failure: failure[0])[1]

    def _follow(self, entry: OpSyntax, spelling: Spelling) -> _PartlyRead:
        draft = _PartlyRead([_UNREAD] * spelling.fixed_operands)
        for part in spelling.tokens:
            if isinstance(part, int):
                draft.operands[part] = self._operand()
            elif part[0] != "$":
                (self.expect_word if part[0].isalpha() else self.expect)(part)
            elif attr := entry.attribute_named.get(part[1:]):
                value = attr.read(self, lambda: draft.operands.append(self._operand()))
                if value != attr.default:
                    draft.attributes[attr.name] = value
            else:
                self._directive(part, draft)
        return draft

    def _directive(self, part: str, draft: _PartlyRead) -> None:
        at = self.at
        if part == "$attrs":
            draft.written |= self.optional_dictionary()
        elif part == "$R":
            draft.results = [*(draft.results or ()), self.type()]
        elif part == "$RR":
            draft.results = [self.type()] * 2
        elif part == "$R*":
            draft.results = self.separated(self.type)
        elif part == "$*":
            if self._sees_operand():
                draft.operands += self.separated(self._operand)
        elif part == "$T*":
            self._agree(draft.operands, self.separated(self.type), at)
        elif part == "$F":
            type = self.function_type()
            self._agree(draft.operands, list(type.inputs), at)
            draft.results = list(type.results)
        else:
            number = int(part.removeprefix("$T"))
            self._agree(draft.operands[number : number + 1], [self.type()], at)

    def _agree(self, operands: list[Value], types: list[Type], at: int) -> None:
        if len(operands) != len(types):
            raise TypingError(self.source, at, f"{len(operands)} operands, {len(types)} types")
        for operand, type in zip(operands, types, strict=True):
            if operand.type != type and not (opaque_part(type) and opaque_part(operand.type)):
                cause = f"'%{operand.name}' has type {operand.type}, not {type}"
                raise TypingError(self.source, at, cause)

    def _finish(self, entry: OpSyntax, draft: _PartlyRead, names: list[str]) -> Operation:
        operands, unread = tuple(draft.operands), dict(draft.written)
        types = [operand.type for operand in operands] + (draft.results or [])
        for type in types:
            if opaque := opaque_part(type):
                raise Unsupported(opaque.kind)
        attributes = dict(draft.attributes)
        for attr in entry.attributes if unread else ():
            for key in attr.keys or (attr.name,):
                if key in unread and attr.name not in attributes:
                    attributes[attr.name] = attr.decode(unread.pop(key))
        attributes = entry.with_defaults(attributes)
        entry.check_operand_count(len(operands))
        for key in _SEGMENT_KEYS if entry.segments else ():
            unread.pop(key, None)
        results = draft.results
        if results is None:
            bare = Operation(entry.name, operands, (), attributes)
            results = list(entry.infer(bare)) if entry.infer else []
        values = self._results(results, names)
        return Operation(entry.name, operands, values, attributes, unread, traits=entry.traits)

    def _results(self, types: list[Type], names: list[str]) -> tuple[Value, ...]:
        if names and len(names) != len(types):
            raise IllTyped(f"has {len(types)} results, but {len(names)} are named")
        names = names or [""] * len(types)
        pairs = zip(types, names, strict=True)
        return tuple(Value(type, name[1:].replace("#", "_")) for type, name in pairs)
