"""`scf` and `cf`. A branch gives a condition for each of its successors but the first."""

from functools import partial

from verify.ir.program import Operation, Value
from verify.ir.types import I32
from verify.lowering.builder import Builder
from verify.lowering.environment import Declined
from verify.lowering.pattern import pattern
from verify.lowering.structure import Values, branch, counted, loop
from verify.lowering.type_converter import width_of


@pattern("scf.if")
def if_(op: Operation, condition: Value, emit: Builder) -> Values:
    then, otherwise = (partial(emit.run, region) for region in op.regions)
    return branch(emit, condition, then, otherwise)


@pattern("scf.index_switch")
def index_switch(op: Operation, selector: Value, emit: Builder) -> Values:
    chosen, *arms = (partial(emit.run, region) for region in op.regions)
    for case, arm in reversed(list(zip(op["cases"], arms, strict=True))):
        if not -(2**31) <= case < 2**31:
            raise Declined(f"an {I32} cannot hold the case {case}")
        chosen = partial(branch, emit, emit.op("IEqual", selector, case), arm, chosen)
    return chosen()


@pattern("scf.execute_region", "memref.alloca_scope")
def execute_region(op: Operation, emit: Builder) -> Values:
    return emit.run(op.regions[0])


@pattern("scf.for")
def for_(op: Operation, *operands: Value, emit: Builder) -> Values:
    """The counter is extended through its carrier. If it overflows, the source is undefined."""
    type = op.operands[0].type
    read, less = (emit.unsigned, "ULessThan") if op["unsignedCmp"] else (emit.signed, "SLessThan")

    def body(counter: Value, *carried: Value) -> Values:
        return emit.run(op.regions[0], emit.resize(counter, type), *carried)

    return counted(emit, [read(bound, type) for bound in operands[:3]], operands[3:], body, less)


@pattern("scf.while")
def while_(op: Operation, *initial: Value, emit: Builder) -> Values:
    before, after = (partial(emit.run, region) for region in op.regions)
    return loop(emit, initial, before, after)


@pattern("cf.br")
def br(op: Operation, emit: Builder) -> Values:
    return []


@pattern("cf.cond_br")
def cond_br(op: Operation, condition: Value, emit: Builder) -> Values:
    return [emit.op("LogicalNot", condition)]


@pattern("cf.switch")
def switch(op: Operation, selector: Value, emit: Builder) -> Values:
    type, cases = op.operands[0].type, op["cases"].all_lanes() if op["cases"] else ()
    if len(set(cases)) < len(cases):
        raise Declined("a switch has a case twice")
    bits = emit.unsigned(selector, type)
    return [emit.op("IEqual", bits, case % (1 << width_of(type))) for case in cases]


@pattern("cf.assert")
def assert_(op: Operation, condition: Value, emit: Builder) -> Values:
    """SPIR-V cannot stop a run, and the source is undefined where the assertion fails."""
    return []
