"""Lowering a function, op by op."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from verify.ir.errors import IllTyped
from verify.ir.program import Function, Operation, Placed, Region, Value
from verify.ir.text.syntax import OpSyntax, OpTable
from verify.lowering.builder import Builder
from verify.lowering.environment import Declined, read_environment
from verify.lowering.pattern import Pattern
from verify.lowering.patterns import standard_patterns
from verify.lowering.type_converter import is_legal, unroll

__all__ = ["Declined", "lower_function"]

MAX_PARAMETERS = 255  # One of SPIR-V's universal limits.
MAX_CALL_DEPTH = 64
MAX_STEPS = 200_000


def lower_function(
    placed: Placed,
    table: OpTable[OpSyntax],
    target_env: str,
    patterns: Mapping[str, Pattern] | None = None,
) -> Function:
    """The function in SPIR-V, with `patterns` laid over the standard ones. Raises `Declined`.

    A `spirv.func` has at most one result, so a function with more stays a `func.func`.
    """
    emit = Builder(table, read_environment(target_env))
    arguments = [_argument(argument, emit) for argument in placed.function.arguments]
    parameters = tuple(piece for argument in arguments for piece in emit.pieces(argument))
    if len(parameters) > MAX_PARAMETERS:
        raise Declined(f"a function takes at most {MAX_PARAMETERS} parameters")
    driver = _Driver(emit, {**standard_patterns(), **patterns} if patterns else standard_patterns())
    results = [piece for value in driver.inline(placed, arguments) for piece in emit.pieces(value)]
    terminator = ("spirv.Return", "spirv.ReturnValue", "func.return")[min(len(results), 2)]
    ops = *_needed(emit.ops, driver.kept), table.create(terminator, results, ())
    return Function(
        placed.function.name,
        Region.of(parameters, ops),
        tuple(result.type for result in results),
        kind="func.func" if len(results) > 1 else "spirv.func",
    )


def _argument(source: Value, emit: Builder) -> Value:
    type = emit.type(source.type)
    pieces = unroll(type, emit.environment)
    if len(pieces) == 1:
        return Value(type, source.name)
    return emit.join(type, [Value(piece, f"{source.name}_{n}") for n, piece in enumerate(pieces)])


def _needed(ops: Sequence[Operation], kept: Iterable[Value]) -> list[Operation]:
    """Without the ops that neither have an effect nor lead to a kept value."""
    live, needed = set(kept), []
    for op in reversed(ops):
        if not op.results or not live.isdisjoint(op.results):
            live.update(op.operands)
            needed.append(op)
    return needed[::-1]


class _Driver:
    def __init__(self, emit: Builder, patterns: Mapping[str, Pattern]):
        self.emit, self.patterns = emit, patterns
        self.kept: list[Value] = []  # What each source op became, whether it is used or not.
        self.steps = 0
        self.has_undefined = False

    def inline(self, placed: Placed, arguments: Sequence[Value], depth: int = 0) -> list[Value]:
        """Emit a function's body, and give what it returns."""
        function = placed.function
        if function.error or not function.has_body:
            raise Declined(f"@{function.name} has no readable body")
        lowered = dict(zip(function.arguments, arguments, strict=True))
        for op in function.body.entry.ops:
            self.steps += 1
            if depth > MAX_CALL_DEPTH or self.steps + len(self.emit.ops) > MAX_STEPS:
                raise Declined(f"@{function.name} is recursive, or too large to inline and unroll")
            if op.unmodelled:
                raise Declined(f"no pattern for {op.unmodelled}")
            operands = [lowered[operand] for operand in op.operands]
            if op.callee and (callee := placed.sibling(op.callee)):
                results: Sequence[Value] = self.inline(callee, operands, depth + 1)
            elif op.is_terminator:
                results = ()
            else:
                results = self.rewrite(op, operands)
            lowered.update(zip(op.results, results, strict=True))
            self.kept += (piece for result in results for piece in self.emit.pieces(result))
        return [lowered[value] for value in function.returned]

    def rewrite(self, op: Operation, operands: Sequence[Value]) -> Sequence[Value]:
        if op.unread:
            raise Declined(f"no pattern reads the attribute '{min(op.unread)}' of {op.name}")
        if op.name not in self.patterns:
            return self.keep(op, operands)
        if self.has_undefined:
            raise Declined(f"{op.name} may read an undefined value, which can change between uses")
        wanted = [self.emit.type(result.type) for result in op.results]
        given = self.patterns[op.name](op, *operands, emit=self.emit)
        results = given if isinstance(given, Sequence) else [given]
        types = [result.type if isinstance(result, Value) else result for result in results]
        if types != wanted:
            got, want = (", ".join(map(str, side)) for side in (types, wanted))
            raise IllTyped(f"the pattern for {op.name} gives {got} in place of {want}")
        return results

    def keep(self, op: Operation, operands: Sequence[Value]) -> Sequence[Value]:
        """An op that is SPIR-V already."""
        environment = self.emit.environment
        if op.dialect != "spirv":
            raise Declined(f"no pattern for {op.name}")
        if not environment.has_op(op.name):
            raise Declined(f"the target lacks {op.name}")
        for value in op.operands + op.results:
            if not is_legal(value.type, environment) or self.emit.type(value.type) != value.type:
                raise Declined(f"the target lacks {value.type}, which {op.name} uses")
        self.has_undefined |= op.name == "spirv.Undef" or -1 in op.attributes.get("components", ())
        results = tuple(Value(result.type, result.name) for result in op.results)
        self.emit.ops.append(replace(op, operands=tuple(operands), results=results))
        return results
