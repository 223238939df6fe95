"""Branches, and the regions that keep them structured."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

from verify.dialects import regions
from verify.dialects.spirv.counted_loops import summary
from verify.dialects.spirv.forms import checked, new_dialect
from verify.ir.attributes import Attribute, Constant, Opaque
from verify.ir.errors import IllTyped, Unspellable, require
from verify.ir.program import Block, Operation
from verify.ir.text.attr_kinds import Integers
from verify.ir.text.custom import Custom, Parser, Writer, words
from verify.ir.text.read_attributes import AttributeReader
from verify.ir.text.syntax import ANY_COUNT, Attr, Form
from verify.records import frozen
from verify.semantics.control import Jump, Values, yield_
from verify.semantics.lanes import Lanes
from verify.semantics.machine import Machine
from verify.terms.term import FALSE, TRUE

dialect = new_dialect()
op = dialect.op

MERGE = "spirv.mlir.merge"
_RESULTS_SINCE = 21


@frozen
class _Likelihoods(Integers):
    """` [1, 2]`, which only hints at the likelier arm."""

    def read(self, reader: AttributeReader, take_operand: Callable[[], None]) -> Any:
        return self.decode(reader.attribute()) if reader.sees("[") else None

    def write(self, value: Any, version: int, operands: Iterator[str]) -> str:
        return f" {list(value)}" if value else ""


_CONDITIONAL = regions.two_ways(
    "$0$branch_weights, $^, $^", _Likelihoods("branch_weights", None, suffix=" : i32")
)

op("spirv.Branch", regions.BRANCH)(regions.jump)
op("spirv.BranchConditional", _CONDITIONAL)(regions.jump_if)
op(MERGE, regions.YIELD)(yield_)
op("spirv.Unreachable", regions.UNREACHABLE)(regions.unreachable)


@op("spirv.Switch", checked(regions.many_ways("literals")), since=22)
def switch(m: Machine, selector: Lanes) -> Jump:
    m.undefined_if(TRUE if selector[0].undefined else FALSE, "a switch on an undefined value")
    return regions.jump_by_case(m, selector)


@frozen
class _Hints(Attr):
    """`control(Unroll)`: words that are joined by `|`, and up to version 15 bits in a dictionary.

    It has no default, since the generic form must have it.
    """

    cases: tuple[str, ...] = ()

    def decode(self, written: Attribute) -> tuple[str, ...]:
        if isinstance(written, Constant):
            return tuple(x for bit, x in enumerate(self.cases) if written.signed >> bit & 1)
        if not isinstance(written, Opaque):
            raise IllTyped(f"'{self.name}' must be a #spirv.{self.name}")
        return self._known((written.body or "").replace("|", " ").split())

    def _known(self, hints: list[str]) -> tuple[str, ...]:
        for hint in hints:
            require(hint in (*self.cases, "None"), f"has no {self.name} '{hint}'")
        return tuple(hint for hint in self.cases if hint in hints)

    def encode(self, value: Any, version: int) -> str:
        if version < 16:
            return f"{sum(1 << self.cases.index(hint) for hint in value)} : i32"
        return f"#spirv.{self.name}<{'|'.join(value) or 'None'}>"

    def read(self, reader: AttributeReader, take_operand: Callable[[], None]) -> Any:
        if not reader.accept_word("control"):
            return ()
        reader.expect("(")
        hints = [reader.name()]
        while reader.accept("|"):
            hints.append(reader.name())
        reader.expect(")")
        return self._known(hints)

    def write(self, value: Any, version: int, operands: Iterator[str]) -> str:
        return f"control({'|'.join(value)})" if value else ""


def _structured(hints: _Hints, layout: Callable[[tuple[Block, ...]], None]) -> Form:
    def read(p: Parser) -> None:
        p.attr(hints.name)
        p.results = p.types() if p.accept("->") else []
        p.region()

    def write(w: Writer, op: Operation) -> str:
        if op.results and w.version < _RESULTS_SINCE:
            raise Unspellable(f"{op.name} with results")
        results = f"-> {w.types(op.results)}" if op.results else ""
        return words(w.attr(hints.name), results, w.region(op.regions[0]))

    def typing(op: Operation) -> None:
        [region] = op.regions
        if not region.blocks:
            require(not op.results, "has results, but no blocks")
            return
        *others, last = region.blocks
        require([x.name for x in last.ops] == [MERGE], f"needs {MERGE} alone in its last block")
        require(all(x.ops[-1].name != MERGE for x in others), f"has {MERGE} before its last block")
        regions.require_region(region, (), regions.types_of(op.results))
        layout(region.blocks)

    form = Form(Custom(read, write), typing, 0, ANY_COUNT, (hints,), regions=1, cfg=True)
    return replace(form, ends_with=(MERGE, "spirv.Return", "spirv.ReturnValue"))


def _selection_layout(blocks: tuple[Block, ...]) -> None:
    require(len(blocks) >= 2, "needs a header block")


def _loop_layout(blocks: tuple[Block, ...]) -> None:
    require(len(blocks) >= 4, "needs an entry, a header, a continue and a merge block")
    ends = [[successor.block for successor in block.ops[-1].successors] for block in blocks]
    require(len(blocks[0].ops) == 1 and ends[0] == [1], "must start with a branch to its header")
    require(1 in ends[-2], "needs a branch to its header in its last block but one")
    require(not any(1 in each for each in ends[2:-2]), "has another branch to its header")


_SELECTION = _Hints("selection_control", cases=("Flatten", "DontFlatten"))
_LOOP = _Hints(
    "loop_control",
    cases=(
        *("Unroll", "DontUnroll", "DependencyInfinite", "DependencyLength", "MinIterations"),
        *("MaxIterations", "IterationMultiple", "PeelCount", "PartialCount"),
    ),
)


@op("spirv.mlir.selection", _structured(_SELECTION, _selection_layout))
def structured(m: Machine) -> Values:
    [region] = m.op.regions
    return m.run(region) if region.blocks else []


@op("spirv.mlir.loop", _structured(_LOOP, _loop_layout))
def loop(m: Machine) -> Values:
    results = summary(m, m.op.regions[0])
    return structured(m) if results is None else results
