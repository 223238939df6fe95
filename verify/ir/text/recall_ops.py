"""Recognising a line that was read before, up to the names of its values.

Generated programs and compiler output repeat a few thousand lines. An op's syntax and typing
rule see only its text and its operands' types, so what they gave once holds again.
"""

import re
from operator import attrgetter
from typing import NamedTuple

from verify.ir.program import Operation, Value
from verify.ir.text.cursor import remember
from verify.ir.text.read_ops import OpReader
from verify.ir.text.read_values import SSA_USE
from verify.ir.text.regex import Regex
from verify.ir.types import Type

# A whole line, followed by something that cannot continue an op.
_LINE = Regex(
    r'(?:(%[\w$.-]+) = )?(["a-z].{0,300}+)\n\s*+(?=%[\w$.-]+(?::\d+)? =|\}|return\b|"?[a-z]+\.)',
    re.ASCII,
)
_USE = Regex(f"({SSA_USE.pattern})", re.ASCII)
_TYPE = attrgetter("type")


class _Known(NamedTuple):
    op: Operation
    types: list[Type]  # of the operands, in the order of the text
    order: list[int]  # for each operand of the op, its place in the text
    alike: list[tuple[int, int]]  # places that held one value, which `order` cannot tell apart


class RecallingReader(OpReader):
    def operation(self) -> Operation:
        start, line = self.at, _LINE.match(self.text, self.at)
        if line is None:
            return super().operation()
        name, text = line.groups()
        pieces = _USE.split(text)
        uses = list(filter(None, map(self.scope.get, pieces[1::2])))
        key, types = "%".join(pieces[::2]), list(map(_TYPE, uses))
        known: _Known | None = self.table.lines_read.get(key)
        if known and known.types == types and len(types) == key.count("%"):
            like = known.op
            fits = not known.alike or all(uses[a] is uses[b] for a, b in known.alike)
            if fits and len(like.results) == bool(name):
                results = (self.define(name, Value(like.type, name[1:]), start),) if name else ()
                operands = tuple(map(uses.__getitem__, known.order))
                self.end, self.at = line.end(2), line.end()
                head = like.name, operands, results, dict(like.attributes), like.unread
                return Operation(*head, "", (), (), like.traits, like.hints)
        growth = self.growth
        op = super().operation()
        places = {value: place for place, value in enumerate(uses)}
        if (
            self.end == line.end(2)
            and self.growth == growth
            and not (op.unmodelled or op.regions or op.successors)
            and len(uses) == len(op.operands) == key.count("%")
        ):
            order = [places[operand] for operand in op.operands]
            alike = [(place, places[x]) for place, x in enumerate(uses) if places[x] != place]
            remember(self.table.lines_read, key, _Known(op, types, order, alike))
        return op
