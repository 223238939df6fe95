"""SPIR-V's selections and loops, each as one op whose merge block yields its results."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from itertools import islice

from verify.ir.program import Block, Operation, Region, Successor, Value
from verify.ir.types import FloatType, IntType, Type
from verify.lowering.builder import Builder
from verify.lowering.environment import Declined
from verify.lowering.type_converter import scalar_of, unroll

Values = Sequence[Value]


def require_carriable(type: Type) -> None:
    """Under Logical addressing, a pointer cannot depend on the path that was taken."""
    if not isinstance(scalar_of(type), IntType | FloatType):
        raise Declined(f"a {type} cannot be passed from block to block")


def _pieces(emit: Builder, values: Values) -> tuple[Value, ...]:
    for value in values:
        require_carriable(value.type)
    return tuple(piece for value in values for piece in emit.pieces(value))


def _fresh(values: Values) -> tuple[Value, ...]:
    return tuple(Value(value.type) for value in values)


def _joined(emit: Builder, like: Values, pieces: Iterable[Value]) -> list[Value]:
    """The inverse of `_pieces`."""
    rest, values = iter(pieces), []
    for value in like:
        parts = list(islice(rest, len(unroll(value.type, emit.environment))))
        values.append(emit.join(value.type, parts) if parts[1:] else parts[0])
    return values


def _jump(emit: Builder, block: int, operands: Values = ()) -> Operation:
    op = emit.table.create("spirv.Branch", (), ())
    return replace(op, successors=(Successor(block, tuple(operands)),))


def _fork(emit: Builder, condition: Value, then: int, otherwise: int) -> Operation:
    op = emit.table.create("spirv.BranchConditional", [condition], ())
    return replace(op, successors=(Successor(then), Successor(otherwise)))


def _structured(emit: Builder, kind: str, blocks: Sequence[Block], like: Values) -> list[Value]:
    types = blocks[-1].ops[-1].operand_types
    op = emit.table.create(f"spirv.mlir.{kind}", (), types, **{f"{kind}_control": ()})
    emit.ops.append(replace(op, regions=(Region(tuple(blocks)),)))
    return _joined(emit, like, op.results)


def _merge(emit: Builder, results: Values) -> Operation:
    return emit.table.create("spirv.mlir.merge", results, ())


def branch(
    emit: Builder, condition: Value, then: Callable[[], Values], otherwise: Callable[[], Values]
) -> list[Value]:
    """What one of two arms gives. Only that arm runs."""
    blocks = [Block((), (_fork(emit, condition, 1, 2),))]
    for arm in (then, otherwise):
        with emit.block() as ops:
            results = arm()
            pieces = _pieces(emit, results)
        blocks.append(Block((), (*ops, _jump(emit, 3, pieces))))
    merged = _fresh(pieces)
    blocks.append(Block(merged, (_merge(emit, merged),)))
    return _structured(emit, "selection", blocks, results)


def loop(
    emit: Builder, initial: Values, test: Callable[..., Values], body: Callable[..., Values]
) -> list[Value]:
    """As `scf.while`: `test` gives a condition, and then the values for `body` or the results."""
    first = _pieces(emit, initial)
    carried = _fresh(first)
    with emit.block() as testing:
        goes_on, *passed = test(*_joined(emit, initial, carried))
        with emit.block() as trip:
            handed = _pieces(emit, body(*passed))
    # The header and the continue block only pass values on. MLIR's serializer writes wrong phis
    # for a loop in a header, and for the result of an inner op that goes straight back to one.
    continued = _fresh(first)
    blocks = (
        Block((), (_jump(emit, 1, first),)),
        Block(carried, (_jump(emit, 2),)),
        Block((), (*testing, _fork(emit, goes_on, 3, 5))),
        Block((), (*trip, _jump(emit, 4, handed))),
        Block(continued, (_jump(emit, 1, continued),)),
        Block((), (_merge(emit, _pieces(emit, passed)),)),
    )
    return _structured(emit, "loop", blocks, passed)


def counted(
    emit: Builder,
    bounds: Values,
    initial: Values,
    body: Callable[..., Values],
    less: str = "SLessThan",
) -> list[Value]:
    """`carried = body(counter, *carried)`, for a lower bound, an upper bound and a step."""
    lower, upper, step = bounds

    def test(counter: Value, *carried: Value) -> Values:
        return [emit.op(less, counter, upper), counter, *carried]

    def trip(counter: Value, *carried: Value) -> Values:
        handed = body(counter, *carried)
        return [emit.op("IAdd", counter, step), *handed]

    return loop(emit, [lower, *initial], test, trip)[1:]
