"""Lowering a function, op by op."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from verify.ir.editing import edited
from verify.ir.errors import IllTyped
from verify.ir.liveness import has_effect, needed_ops
from verify.ir.program import Block, Function, Module, Operation, Placed, Region, Value
from verify.ir.text.syntax import OpSyntax, OpTable
from verify.ir.traits import Trait
from verify.ir.types import I1, MemRefType, Type
from verify.lowering.builder import Builder
from verify.lowering.descriptors import Descriptor
from verify.lowering.environment import Declined, read_environment
from verify.lowering.graphs import BlockRow
from verify.lowering.pattern import Pattern
from verify.lowering.patterns import standard_patterns
from verify.lowering.patterns.atomics import exchanged_elements
from verify.lowering.storage import pointer_type, shared_storage
from verify.lowering.structure import Values
from verify.lowering.type_converter import is_legal, unroll

__all__ = ["Declined", "lower_function"]

MAX_PARAMETERS = 255  # One of SPIR-V's universal limits.
MAX_DEPTH = 65  # Of calls and regions together.
MAX_STEPS = 200_000


def lower_function(
    placed: Placed,
    table: OpTable[OpSyntax],
    target_env: str,
    patterns: Mapping[str, Pattern] | None = None,
) -> Placed:
    """The function in SPIR-V, with `patterns` laid over the standard ones. Raises `Declined`.

    A `spirv.func` has at most one result, so a function with more stays a `func.func`.
    """
    emit = Builder(table, read_environment(target_env))
    emit.exchanged = exchanged_elements(op for op in placed.walk() if not op.unmodelled)
    arguments = [_argument(argument, emit) for argument in placed.function.arguments]
    if "gpu.kernel" in placed.function.attributes and any(map(_is_memref, arguments)):
        raise Declined("no pattern for a kernel's interface")
    given = (x.pointer if isinstance(x, Descriptor) else x for x in arguments)
    parameters = tuple(piece for argument in given for piece in emit.pieces(argument))
    if len(parameters) > MAX_PARAMETERS:
        raise Declined(f"a function takes at most {MAX_PARAMETERS} parameters")
    all_patterns = {**standard_patterns(), **patterns} if patterns else standard_patterns()
    driver = _Driver(emit, all_patterns, placed)
    results = [piece for value in driver.inline(placed, arguments) for piece in emit.pieces(value)]
    del emit.run  # It refers back to the builder, which would keep every op alive.
    if any(map(_is_memref, results)):
        raise Declined("a function cannot return a memref")
    terminator = ("spirv.Return", "spirv.ReturnValue", "func.return")[min(len(results), 2)]
    function = Function(
        placed.function.name,
        Region.of(parameters, (*emit.ops, table.create(terminator, results, ()))),
        tuple(result.type for result in results),
        kind="func.func" if len(results) > 1 else "spirv.func",
    )
    kept = driver.kept
    needed = needed_ops(
        function, lambda op: not kept.isdisjoint(op.results) or has_effect(op, placed)
    )
    if unused := {op: () for op in function.walk() if op not in needed}:
        function = edited(function, unused)
    return Placed(function, (Module((*emit.globals, function), placed.modules[0].attributes),))


def _is_memref(value: Value) -> bool:
    return isinstance(value.type, MemRefType)


def _argument(source: Value, emit: Builder) -> Value:
    if isinstance(source.type, MemRefType):
        storage = shared_storage(source.type, emit.environment, emit.exchanged)
        pointer = Value(pointer_type(source.type, storage, emit.environment), source.name)
        return Descriptor.of(source.type, pointer, storage, is_argument=True)
    type = emit.type(source.type)
    pieces = unroll(type, emit.environment)
    if len(pieces) == 1:
        return Value(type, source.name)
    return emit.join(type, [Value(piece, f"{source.name}_{n}") for n, piece in enumerate(pieces)])


class _Driver:
    def __init__(self, emit: Builder, patterns: Mapping[str, Pattern], placed: Placed):
        self.emit, self.patterns, self.placed = emit, patterns, placed
        self.lowered: dict[Value, Value] = {}  # In the function that is being inlined.
        self.kept: set[Value] = set()  # What each source op became, whether it is used or not.
        self.steps = self.depth = 0
        self.has_undefined = False
        self.has_control_flow = False
        emit.run = self.region

    def inline(self, placed: Placed, arguments: Values) -> list[Value]:
        """Emit a function's body, and give what it returns."""
        function = placed.function
        if function.error or not function.has_body:
            raise Declined(f"@{function.name} has no readable body")
        caller, self.lowered = self.lowered, {}
        results = self.region(function.body, *arguments)
        self.lowered = caller
        return results

    def region(self, region: Region, *arguments: Value) -> list[Value]:
        if not region.blocks:
            return []
        self.depth += 1
        if region.blocks[1:]:
            self.has_control_flow = True
            results = BlockRow(self.emit, region, self.lowered, self.block).run(arguments)
        else:
            results = list(self.block(region.entry, arguments))
        self.depth -= 1
        return results

    def block(self, block: Block, arguments: Values) -> Values:
        """Gives what its last op returns or yields, or what the pattern of a branch gives."""
        lowered = self.lowered
        lowered.update(zip(block.arguments, arguments, strict=True))
        for op in block.ops:
            self.steps += 1
            if self.depth > MAX_DEPTH or self.steps + self.emit.created > MAX_STEPS:
                name = self.placed.function.name
                raise Declined(f"@{name} is recursive, or too large to inline and unroll")
            if op.unmodelled:
                raise Declined(f"no pattern for {op.unmodelled}")
            operands = [lowered[operand] for operand in op.operands]
            if op.successors or Trait.HALTS in op.traits:
                return self.rewrite(op, operands)
            if op.is_terminator:
                return operands
            if op.callee and (callee := self.placed.sibling(op.callee)):
                results: Values = self.inline(callee, operands)
            else:
                results = self.rewrite(op, operands)
            lowered.update(zip(op.results, results, strict=True))
            self.kept.update(piece for result in results for piece in self.emit.pieces(result))
        return []

    def rewrite(self, op: Operation, operands: Values) -> Values:
        if op.unread:
            raise Declined(f"no pattern reads the attribute '{min(op.unread)}' of {op.name}")
        if op.name not in self.patterns:
            return self.keep(op, operands)
        if self.has_undefined:
            raise Declined(f"{op.name} may read an undefined value, which can change between uses")
        self.has_control_flow |= bool(op.regions)
        wanted = self._wanted(op)
        given = self.patterns[op.name](op, *operands, emit=self.emit)
        results = given if isinstance(given, Sequence) else [given]
        types = [result.type if isinstance(result, Value) else result for result in results]
        if types != wanted:
            got, want = (", ".join(map(str, side)) for side in (types, wanted))
            raise IllTyped(f"the pattern for {op.name} gives {got} in place of {want}")
        return results

    def _wanted(self, op: Operation) -> list[Type]:
        if op.successors:
            return [I1] * len(op.successors[1:])
        return [x.type if _is_memref(x) else self.emit.type(x.type) for x in op.results]

    def keep(self, op: Operation, operands: Values) -> Values:
        """An op that is SPIR-V already."""
        environment = self.emit.environment
        if op.dialect != "spirv" or op.regions or op.is_terminator or op.references:
            raise Declined(f"no pattern for {op.name}")
        if not environment.has_op(op.name):
            raise Declined(f"the target lacks {op.name}")
        for value in op.operands + op.results:
            if not is_legal(value.type, environment) or self.emit.type(value.type) != value.type:
                raise Declined(f"the target lacks {value.type}, which {op.name} uses")
        if self.emit.exchanged:
            raise Declined(f"{op.name} may give poison, which a compare-exchange would spread")
        self.has_undefined |= op.name == "spirv.Undef" or -1 in op.attributes.get("components", ())
        if self.has_undefined and self.has_control_flow:
            raise Declined(f"a loop may bring the undefined value of {op.name} to an earlier op")
        results = tuple(Value(result.type, result.name) for result in op.results)
        self.emit.ops.append(replace(op, operands=tuple(operands), results=results))
        return results
