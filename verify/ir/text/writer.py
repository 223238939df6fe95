"""One op while it is printed: the pieces that a template or a hand-written printer joins."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence

from verify.ir.attributes import spell, spell_entry, spell_string
from verify.ir.program import Operation, Region, Successor, Value
from verify.ir.text.attr_kinds import Segments
from verify.ir.text.syntax import Custom, OpSyntax, Spelling
from verify.ir.types import FunctionType, spell_results
from verify.records import dataclass


def words(*parts: str) -> str:
    """Those that are not empty, with blanks between them."""
    return " ".join(filter(None, parts))


@dataclass(slots=True)
class Writer:
    op: Operation
    entry: OpSyntax
    version: int
    _names: Mapping[Value, str]
    _print_region: Callable[[Region, bool, bool], str]

    def __call__(self, values: Value | Iterable[Value]) -> str:
        """The name of a value, or those of several with commas between them."""
        if isinstance(values, Value):
            return self._names[values]
        return ", ".join([self._names[value] for value in values])

    def types(self, values: Iterable[Value]) -> str:
        return ", ".join([str(value.type) for value in values])

    def typed(self, values: Sequence[Value]) -> str:
        """`%a, %b : T, U`, or nothing."""
        return f"{self(values)} : {self.types(values)}" if values else ""

    def arrow(self, values: Sequence[Value]) -> str:
        """`-> T`, `-> (T, U)`, or nothing."""
        return f"-> {spell_results(tuple(value.type for value in values))}" if values else ""

    def assignments(self, arguments: Iterable[Value], values: Iterable[Value]) -> str:
        pairs = (f"{self(a)} = {self(b)}" for a, b in zip(arguments, values, strict=True))
        return f"({', '.join(pairs)})"

    def attr(self, name: str, operands: Iterable[Value] = ()) -> str:
        """A declared attribute in its own syntax, with the operands that stand in it."""
        attr = self.entry.attribute_named[name]
        return attr.write(self.op[name], self.version, map(self._names.__getitem__, operands))

    def dictionary(self, *inline: str, keyword: bool = False) -> str:
        """All attributes but those that are printed `inline`, or nothing."""
        text = self._braced(self._entries(inline, generic=False))
        return f"attributes {text}" if text and keyword else text

    def region(self, region: Region, arguments: bool = True, terminator: bool = True) -> str:
        """Leave out the first block's `arguments`, or the last op, where they are implied."""
        return self._print_region(region, arguments, terminator)

    def successor(self, successor: Successor) -> str:
        passed = self.typed(successor.operands)
        return f"^bb{successor.block}" + (f"({passed})" if passed else "")

    def follow(self, spelling: Spelling) -> str:
        op = self.op
        if isinstance(spelling.template, Custom):
            text = spelling.template.write(self, op)
            return f"{spelling.name}{'' if text[:1] in '(' else ' '}{text}".rstrip()
        operands = [self._names[operand] for operand in op.operands]
        rest, results = iter(operands[spelling.fixed_operands :]), iter(op.results)
        regions, successors = iter(op.regions), iter(op.successors)
        text = spelling.name + ("" if spelling.template.startswith("(") else " ")
        for part in spelling.parts:
            if part == " ":
                text += "" if text[-1] == " " else " "
            elif part[0] != "$":
                text += part
            elif attr := self.entry.attribute_named.get(part[1:]):
                text += attr.write(op[attr.name], self.version, rest)
            elif part == "$attrs":
                text += self._braced(self._entries(spelling.inline, generic=False))
            elif part in ("$R", "$RR"):
                text += str(next(results).type)
            elif part == "$R*":
                text += self.types(results)
            elif part == "$*":
                text += ", ".join(rest)
            elif part == "$T*":
                text += self.types(op.operands)
            elif part == "$F":
                text += self._signature(op.operands)
            elif part == "$B":
                text += self.region(next(regions))
            elif part == "$^":
                text += self.successor(next(successors))
            elif part[1] == "T":
                text += str(op.operands[int(part[2:])].type)
            else:
                text += operands[int(part[1:])]
        return text.rstrip()

    def generic(self, name: str) -> str:
        op, entries = self.op, self._entries((), generic=True)
        if self.entry.segments:
            sizes, attr = self.entry.segments(op), Segments()
            entries.append(spell_entry(attr.key(self.version), attr.encode(sizes, self.version)))
        if key := self.entry.case_segments:
            sizes = [len(case.operands) for case in op.successors[1:]]
            entries.append(spell_entry(key, Segments().encode(sizes, self.version)))
        blocks = ", ".join(f"^bb{successor.block}" for successor in op.successors)
        regions = ", ".join(map(self.region, op.regions))
        return words(
            f"{spell_string(name)}({self(op.uses)})" + (blocks and f"[{blocks}]"),
            regions and f"({regions})",
            self._braced(entries),
            ":",
            self._signature(op.uses),
        )

    def _entries(self, inline: Sequence[str], generic: bool) -> list[str]:
        op, version = self.op, self.version
        entries = [
            spell_entry(attr.key(version), attr.encode(op[attr.name], version))
            for attr in self.entry.attributes
            if attr.name not in inline
            and op.attributes[attr.name] != attr.default
            and (generic or not isinstance(attr, Segments))
        ]
        for key, value in (*op.unread.items(), *op.hints):
            entries.append(spell_entry(key, spell(value)))
        return entries

    def _braced(self, entries: list[str]) -> str:
        return "{" + ", ".join(entries) + "}" if entries else ""

    def _signature(self, operands: Sequence[Value]) -> str:
        inputs, results = (tuple(x.type for x in side) for side in (operands, self.op.results))
        return str(FunctionType(inputs, results))
