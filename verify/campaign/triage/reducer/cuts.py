"""Edits that take ops away, the boldest first."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from verify.campaign.triage.reducer.edits import Edit, is_entry
from verify.ir.attributes import Constant
from verify.ir.liveness import has_effect
from verify.ir.program import SEGMENTS, Block, Function, Operation, Region, Value
from verify.ir.traits import Trait
from verify.ir.types import IndexType, IntType
from verify.rewriters.program import Program

_BRANCHES = {"cf": "cf.br", "spirv": "spirv.Branch"}
_PIECES = 8


def is_constant(op: Operation) -> bool:
    return not op.operands and op.name.lower().endswith(".constant")


def cuts(program: Program) -> list[Iterator[Edit]]:
    """The kinds of edit, which a search takes in turn."""
    function = program.placed.function
    ops = [op for op in function.walk() if not op.is_terminator]
    return [
        _excerpts(ops),
        _endings(program),
        _deletions(ops),
        _bypasses(function),
        _flattenings(program),
        _constants(program, ops),
    ]


def _excerpts(ops: Sequence[Operation]) -> Iterator[Edit]:
    """One op alone, then with its constants, and then with one of the ops that feed it."""
    makers = {value: op for op in ops for value in op.results}
    order = {op: number for number, op in enumerate(ops)}

    def feeding(op: Operation) -> list[Operation]:
        inside = dict.fromkeys(Region.of((), [op]).walk())
        found = (makers.get(value) for each in inside for value in each.uses)
        return [maker for maker in dict.fromkeys(found) if maker and maker not in inside]

    def excerpt(*chosen: Operation) -> Edit:
        constants = (x for op in chosen for x in feeding(op) if is_constant(x))
        body = sorted({*chosen, *constants}, key=order.__getitem__)
        return Edit(only=(tuple(body), chosen[-1].results))

    for op in sorted(ops, key=is_constant):
        yield Edit(only=((op,), op.results))
        yield excerpt(op)
    for op in ops:
        yield from (excerpt(maker, op) for maker in feeding(op))


def _endings(program: Program) -> Iterator[Edit]:
    """Return less, or sooner."""
    blocks = program.placed.function.body.blocks
    *ops, last = blocks[0].ops
    if not blocks[1:]:
        for value in last.operands:
            yield Edit(only=((), (value,)))
            yield Edit(only=(tuple(ops), (value,)))
            yield Edit(only=(tuple(ops), tuple(x for x in last.operands if x is not value)))
        yield from (Edit(only=((), (value,))) for value in blocks[0].arguments)
    for end in _spread(len(ops)):
        yield Edit(only=(tuple(ops[: end + 1]), ops[end].results))
        for result in ops[end].results if ops[end].results[1:] else ():
            yield Edit(only=(tuple(ops[: end + 1]), (result,)))
    for block in _inner_blocks(program.placed.function):
        if block.ops:
            *body, last = block.ops
            yield Edit(only=(tuple(body), last.uses))


def _inner_blocks(function: Function) -> Iterator[Block]:
    yield from function.body.blocks[1:]
    yield from (block for op in function.walk() for each in op.regions for block in each.blocks)


def _spread(count: int) -> list[int]:
    """The numbers below it, so that the first few lie far apart."""
    return sorted(range(count), key=lambda number: -(number + 1 & -(number + 1)))


def _deletions(ops: Sequence[Operation]) -> Iterator[Edit]:
    """Halves, then quarters and eighths, and then each op, from the end."""
    sizes = [len(ops) // pieces for pieces in (2, 4, _PIECES)]
    for size in dict.fromkeys([*filter(None, sizes), 1]):
        for start in reversed(range(0, len(ops), size)):
            yield Edit(dict.fromkeys(ops[start : start + size], ()))


def _bypasses(function: Function) -> Iterator[Edit]:
    """An operand in place of a result; then, in a region, one of its arguments."""
    for op in reversed(list(function.walk())):
        for result in op.results:
            alike = (value for value in op.operands if value.type == result.type)
            yield from (Edit({op: ()}, {result: value}) for value in dict.fromkeys(alike))
    for block in _inner_blocks(function):
        for op in block.ops:
            for result in op.results:
                alike = (value for value in block.arguments if value.type == result.type)
                yield from (Edit({op: ()}, {result: value}) for value in alike)


def _flattenings(program: Program) -> Iterator[Edit]:
    """Less control flow: one region or callee for an op, fewer carried values, one way to go."""
    placed = program.placed
    for op in placed.function.walk():
        callee = placed.sibling(op.callee) if op.callee else None
        regions = [callee.function.body] if callee else op.regions
        if not (callee and op.callee == placed.function.name):
            yield from (_inlined(op, x.entry) for x in regions if len(x.blocks) == 1)
        if callee and len(callee.function.body.blocks) == 1 and callee.function.has_body:
            *body, last = callee.function.body.entry.ops
            yield Edit(only=(tuple(body), last.operands))
        if op.regions:
            yield from (_without_result(op, number) for number in range(len(op.results)))
        if op.successors[1:] and op.dialect in _BRANCHES:
            branch = program.table.create(_BRANCHES[op.dialect], (), ())
            yield from (Edit({op: (replace(branch, successors=(x,)),)}) for x in op.successors)
    yield from _joins(placed.function.body)


def _paired(ours: Sequence[Value], theirs: Sequence[Value]) -> dict[Value, Value]:
    """Counters and conditions come first, so lists of carried values agree at their ends."""
    pairs = zip(reversed(ours), reversed(theirs), strict=False)
    return {old: new for old, new in pairs if old.type == new.type}


def _inlined(op: Operation, block: Block) -> Edit:
    body = tuple(each for each in block.ops if not each.is_terminator)
    yielded = block.ops[-1].operands if block.ops[len(body) :] else ()
    given = _paired(block.arguments, op.operands) if op.results or op.callee else {}
    return Edit({op: body}, given | _paired(op.results, yielded))


def _without_result(op: Operation, number: int) -> Edit:
    """And without what its regions take and yield for it, and its initial value."""
    result, from_end = op.results[number], len(op.results) - number

    def less(values: tuple[Value, ...]) -> tuple[Value, ...]:
        at = len(values) - from_end
        return values[:at] + values[at + 1 :] if at >= 0 else values

    def block(old: Block) -> Block:
        ops = (replace(x, operands=less(x.operands)) if _yields(x) else x for x in old.ops)
        return Block(less(old.arguments), tuple(ops))

    taken = [each.entry.arguments for each in op.regions if each.blocks]
    gone = [values[-from_end] for values in taken if len(values) >= from_end]
    operands = less(op.operands) if gone else op.operands
    attributes = dict(op.attributes)
    if gone and SEGMENTS in attributes:
        attributes[SEGMENTS] = (*op[SEGMENTS][:-1], op[SEGMENTS][-1] - 1)
    regions = tuple(Region(tuple(map(block, each.blocks))) for each in op.regions)
    fewer = replace(
        op, operands=operands, results=less(op.results), attributes=attributes, regions=regions
    )
    initial = op.operands[-from_end:][:1]
    values = {x: first for x in (*gone, result) for first in initial if first.type == x.type}
    return Edit({op: (fewer,)}, values)


def _yields(op: Operation) -> bool:
    return Trait.YIELDS in op.traits


def _joins(body: Region) -> Iterator[Edit]:
    """A block in place of the only branch to it."""
    ends = [block.ops[-1] for block in body.blocks if block.ops]
    targets = [edge.block for op in ends for edge in op.successors]
    for op in ends:
        if len(op.successors) == 1 == targets.count(op.successors[0].block):
            [(number, passed)] = op.successors
            block = body.blocks[number]
            yield Edit({op: block.ops}, _paired(block.arguments, passed))


def _constants(program: Program, ops: Sequence[Operation]) -> Iterator[Edit]:
    """A number for an op, where an argument will not do: in a kernel, or as a bound."""
    placed = program.placed
    if not (is_entry(placed) or any(op.regions or has_effect(op, placed) for op in ops)):
        return
    for number in (0, 1):
        for op in ops:
            if len(op.results) == 1 and isinstance(op.type, IntType | IndexType):
                name = "spirv.Constant" if op.dialect == "spirv" else "arith.constant"
                made = program.table.create(name, (), (), value=Constant(op.type, (number,)))
                yield Edit({op: (replace(made, results=op.results),)})
