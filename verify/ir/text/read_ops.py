"""Reading one op, in generic or custom syntax."""

import re
from collections.abc import Sequence

from verify.ir.errors import IllTyped, LimitError, ReadError, TypingError, Unsupported
from verify.ir.program import SEGMENTS, Operation, Region, Successor, Value
from verify.ir.text.attr_kinds import Segments
from verify.ir.text.boundaries import FUNCTION_KINDS, ops_inside, skip_statement
from verify.ir.text.cursor import WORD
from verify.ir.text.function_rules import stand_in
from verify.ir.text.parser import Parser
from verify.ir.text.read_values import SSA_NAME, ValueReader
from verify.ir.text.regex import Regex
from verify.ir.text.syntax import OpSyntax, Spelling
from verify.ir.types import UNKNOWN, Type, opaque_part

_ONE_RESULT = Regex(r"(%[\w$.-]+)\s*=", re.ASCII)
_CONTINUATION = Regex(r"[,:\[(<]|->|(?:to|from|into)\b")
_SIZE_OF_RESULT = 32  # What one name of `%r:1000` counts for, in characters.

_Forms = Sequence[tuple[OpSyntax, Spelling]]


class OpReader(ValueReader):
    """An op with successors is left for its region to check, which knows their blocks."""

    def operation(self) -> Operation:
        start = self.at
        names = self._result_names()
        generic, at, depth = self.sees('"'), self.at, self.depth
        written = self.string() if generic else self.need(WORD, "an op")
        if written == "constant" and self.sees("@"):  # Of a number, it is the old arith.constant.
            written = "func.constant"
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
            name = forms[0][0].name if forms else written
            op = self._skipped(name, len(names), str(unsupported) if forms else name or '""')
        except IllTyped as broken:
            raise TypingError(self.source, at, f"'{written}' {broken}") from None
        self.skip_location()
        for name, result in zip(names, op.results, strict=False):
            self.define(name.removesuffix("#0"), result, start)
        return op

    def _skipped(self, name: str, results: int, unmodelled: str) -> Operation:
        """Its region stands for all that it has, and names the unknown ops in them."""
        start = self.at
        skip_statement(self)
        inside = [x for x in ops_inside(self.text[start : self.end]) if x not in self.table.spelled]
        regions = (Region.of((), map(stand_in, inside)),) if inside else ()
        unknown = tuple(Value(UNKNOWN) for _ in range(results))
        return Operation(name, (), unknown, unmodelled=unmodelled, regions=regions)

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

    def _generic(self, name: str, forms: _Forms, names: list[str]) -> Operation:
        p = Parser(self)
        p.operands = self.enclosed("(", self.operand)
        if self.sees("["):
            p.successors = [Successor(block) for block in self.enclosed("[", self.jump)]
        p.written = self.properties()
        if self.accept("("):
            self.separated(p.region)
            self.expect(")")
        at, discardable = self.at, self.optional_dictionary()
        if forms and (twice := p.written.keys() & discardable.keys()):
            raise self.fail(f"duplicate attribute '{min(twice)}'", at)
        p.written |= discardable
        self.expect(":")
        p.signature()
        if not forms:
            values = tuple(p.operands), self._results(p.results or [], names)
            return Operation(name, *values, {}, p.written, name or '""', tuple(p.regions))
        entries = {entry.name: entry for entry, _ in forms}
        built = {name: self._finish(entry, p, names) for name, entry in entries.items()}
        return built[forms[0][0].name] if p.successors else self._well_typed(name, built)

    def _well_typed(self, name: str, built: dict[str, Operation]) -> Operation:
        """Of the ops that have had this name, the one whose typing rule and spelling fit."""
        typed, failures = [], []
        for entry, spelling in self.table.spelled[name]:
            op = built[entry.name]
            try:
                entry.check(op)
            except (IllTyped, Unsupported) as failure:
                failures.append(failure.with_traceback(None))
                continue
            if spelling.when is None or spelling.when(op):
                return op
            typed.append(op)
        if not typed:
            raise failures[0]
        return typed[0]

    def _custom(self, forms: _Forms, names: list[str]) -> Operation:
        """Try each spelling of the name. If none fits, report the one that read furthest."""
        start, depth = self.end, self.depth
        failures: list[tuple[int, Exception]] = []
        for entry, spelling in forms:
            if failures and entry.regions:  # Nested regions would be read ever more often.
                self.grow(max(failures[-1][0] // 2 - start, 0), start)
            try:
                p = Parser(self, entry)
                p.follow(spelling)
                op = self._finish(entry, p, names)
                if self.peek(_CONTINUATION) or self.sees_operand():
                    raise self.expected("the end of the op")
                if not op.successors:
                    entry.check(op)
                return op
            except LimitError:
                raise
            except (ReadError, IllTyped, Unsupported) as failure:
                fits = not isinstance(failure, ReadError)
                # Its frames would refer back to this list, and so keep the whole text alive.
                failures.append((2 * self.at + fits, failure.with_traceback(None)))
                self.depth = depth
                self.move(start)
        raise max(failures, key=lambda failure: failure[0])[1]

    def _finish(self, entry: OpSyntax, p: Parser, names: list[str]) -> Operation:
        operands, unread = tuple(p.operands), dict(p.written)
        for type in [operand.type for operand in operands] + (p.results or []):
            if opaque := opaque_part(type):
                raise Unsupported(opaque.kind)
        attributes, hints = dict(p.attributes), []
        if unread:
            for attr in entry.attributes:
                for key in attr.keys or (attr.name,):
                    if key in unread and attr.name not in attributes:
                        attributes[attr.name] = attr.decode(unread.pop(key))
            if entry.segments or p.successors or SEGMENTS in attributes:
                for key in (*Segments().keys, entry.case_segments):
                    unread.pop(key, None)
            hints = [(key, unread.pop(key)) for key in list(unread) if key in self.table.hints]
        attributes = entry.with_defaults(attributes)
        if not p.successors:
            entry.check_operand_count(len(operands))
        regions, successors, types = tuple(p.regions), tuple(p.successors), p.results
        if types is None:
            bare = Operation(entry.name, operands, (), attributes, regions=regions)
            types = list(entry.infer(bare)) if entry.infer else []
        results = self._results(types, names)
        head = entry.name, operands, results, attributes, unread, ""
        return Operation(*head, regions, successors, entry.traits, tuple(hints))

    def _results(self, types: list[Type], names: list[str]) -> tuple[Value, ...]:
        if names and len(names) != len(types):
            raise IllTyped(f"has {len(types)} results, but {len(names)} are named")
        names = names or [""] * len(types)
        pairs = zip(types, names, strict=True)
        return tuple([Value(type, name[1:].replace("#", "_")) for type, name in pairs])
