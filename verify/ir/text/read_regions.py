"""Reading regions: their blocks, the branches between them, and the order of definitions."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

from verify.ir.attributes import Attribute
from verify.ir.dominance import use_before_definition
from verify.ir.errors import IllTyped, TypingError
from verify.ir.program import Block, Operation, Region, Successor, Value
from verify.ir.text.boundaries import LABEL, skip_block
from verify.ir.text.read_values import SSA_NAME, SSA_USE, Argument, Implicit, UndefinedValue
from verify.ir.text.recall_ops import RecallingReader
from verify.ir.traits import TERMINATOR
from verify.ir.types import Type

Declared = tuple[str, Type, dict[str, Attribute]]
"""An argument or a result: its name if it has one, its type and its attributes."""


class RegionReader(RecallingReader):
    def region(self, arguments: Sequence[Argument] = (), implicit: Implicit = None) -> Region:
        size, at = len(self.scope), self.at
        self.open("{")
        try:
            values = self.defined([(name, type, {}) for name, type in arguments], at)
            region = self.blocks(values)
        finally:
            self.forget_since(size)
        self.close("}")
        return self._terminated(region, implicit) if implicit else region

    def blocks(self, arguments: tuple[Value, ...] = ()) -> Region:
        """What stands between the braces, where the op may have named the first arguments."""
        if self.sees("}") and not arguments:
            return Region()
        outer, self.jumps = self.jumps, []
        try:
            if self.sees("^") and arguments:
                raise self.fail("the first block has no label where the op names its arguments")
            labels = ["" if arguments else self.peek(LABEL) or ""]
            entry = Block(arguments or self.block_arguments(), self._ops())
            if not (self.jumps or self.sees("^")):
                return Region((entry,))
            return self._linked([entry, *self._later_blocks(labels)], labels)
        finally:
            self.jumps = outer

    def block_arguments(self) -> tuple[Value, ...]:
        if not self.take(LABEL):
            return ()
        at, arguments = self.at, self.enclosed("(", self.argument) if self.sees("(") else []
        self.expect(":")
        return self.defined(arguments, at)

    def defined(self, arguments: list[Declared], at: int) -> tuple[Value, ...]:
        return tuple(
            [
                self.define(name, Value(type, name[1:]), at) if name else Value(type)
                for name, type, _ in arguments
            ]
        )

    def argument(self) -> Declared:
        if name := self.take(SSA_NAME):
            self.expect(":")
        declared = name or "", self.type(), self.optional_dictionary()
        self.skip_location()
        return declared

    def _ops(self) -> tuple[Operation, ...]:
        ops: list[Operation] = []
        while not self.text.startswith(("}", "^"), self.at):
            start, op = self.at, self.operation()
            ops.append(op)
            self.starts[op] = start
            if op.traits >= TERMINATOR and not self.sees(("}", "^")):
                raise self.expected(f"'}}' after {'the return' if op.is_return else op.name}")
        return tuple(ops)

    def _terminated(self, region: Region, implicit: Implicit) -> Region:
        *others, last = region.blocks or (Block((), ()),)
        if not implicit or (last.ops and (last.ops[-1].is_terminator or last.ops[-1].unmodelled)):
            return region
        end = (
            self.table.create(implicit, (), ()) if isinstance(implicit, str) else implicit(last.ops)
        )
        return Region((*others, Block(last.arguments, (*last.ops, end))))

    def _later_blocks(self, labels: list[str]) -> list[Block]:
        """A block that uses a value of a later block is read again once that is defined."""
        done: dict[int, Block | UndefinedValue] = {}
        while self.sees("^"):
            start = self.at
            labels.append(self.peek(LABEL) or "")
            done[start] = self._attempt()
            if not isinstance(done[start], Block):
                self.move(start)
                skip_block(self)
        end = self.end
        waiting = {at: fault for at, fault in done.items() if not isinstance(fault, Block)}
        while waiting:
            self.grow(len(waiting), end)
            ready = [at for at, fault in waiting.items() if self._is_defined_now(fault)]
            if not ready:
                raise next(iter(waiting.values()))
            for start in ready:
                self.grow(waiting.pop(start).offset - start, start)
                self.move(start)
                done[start] = block = self._attempt()
                if not isinstance(block, Block):
                    waiting[start] = block
        self.move(end)
        return [block for block in done.values() if isinstance(block, Block)]

    def _attempt(self) -> Block | UndefinedValue:
        size, depth = len(self.scope), self.depth
        if not self.peek(LABEL):
            raise self.expected("the name of a block")
        try:
            return Block(self.block_arguments(), self._ops())
        except UndefinedValue as fault:
            self.forget_since(size)
            self.depth = depth
            return fault

    def _is_defined_now(self, fault: UndefinedValue) -> bool:
        use = SSA_USE.match(self.text, fault.offset)
        return use is not None and use[0].removesuffix("#0") in self.scope

    def _linked(self, blocks: list[Block], labels: list[str]) -> Region:
        numbers: dict[str, int] = {}
        for number, label in enumerate(labels):
            if numbers.setdefault(label, number) != number:
                raise self.fail(f"redefinition of the block '{label}'")
        for label, at in self.jumps:
            if not numbers.get(label):
                kind = "the first block" if label in numbers else "the undefined block"
                raise self.fail(f"a branch to {kind} '{label}'", at)
        for number, block in enumerate(blocks):
            if block.ops and (last := block.ops[-1]).successors:
                targets = [numbers[self.jumps[each.block][0]] for each in last.successors]
                branch = self._branch(last, targets, blocks)
                blocks[number] = Block(block.arguments, (*block.ops[:-1], branch))
        region = Region(tuple(blocks))
        if fault := use_before_definition(region):
            op, value = fault
            cause = f"'%{value.name}' is not defined on every path to this use"
            raise TypingError(self.source, self.starts.get(op, self.at), cause)
        return region

    def _branch(self, op: Operation, targets: list[int], blocks: list[Block]) -> Operation:
        """With its real successors, and checked."""
        at, own = self.starts[op], op.operands
        passed = [successor.operands for successor in op.successors]
        counts = [len(blocks[target].arguments) for target in targets]
        if self.text[at] == '"':  # Generic syntax lists what is passed after the op's own operands.
            first = max(len(own) - sum(counts), 0)
            own, rest = own[:first], iter(own[first:])
            passed = [tuple(islice(rest, count)) for count in counts]
        for target, values in zip(targets, passed, strict=True):
            self.agree(values, [argument.type for argument in blocks[target].arguments], at)
        op = replace(op, operands=own, successors=tuple(map(Successor, targets, passed)))
        self.starts[op] = at
        try:
            self.table.ops[op.name].check(op)
        except IllTyped as broken:
            raise TypingError(self.source, at, f"'{op.name}' {broken}") from None
        return op
