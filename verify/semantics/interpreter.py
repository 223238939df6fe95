"""One interpreter for every dialect. It takes all paths, and merges them where they meet."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from verify.ir.errors import IllTyped, Unsupported
from verify.ir.program import Block, Function, Operation, Placed, Region, Value
from verify.ir.text.syntax import OpTable
from verify.ir.types import DYNAMIC, TensorType, Type
from verify.semantics.allocations import attribution, stack_frame
from verify.semantics.budget import allow_deep_recursion
from verify.semantics.control import Flow, Jump, PathEnded, Values, Yield, arms, join
from verify.semantics.definition import OpDef
from verify.semantics.graphs import Cycle, Schedule, schedule
from verify.semantics.guides import Guide
from verify.semantics.loops import Trips
from verify.semantics.machine import Machine
from verify.semantics.recasts import is_reference, poison_reference
from verify.semantics.tensors import Tensor
from verify.terms.term import Term

MAX_STEPS = 1_000_000
MAX_NESTING = 64  # Of regions, in one function.
MAX_CALL_DEPTH = 500
_SHALLOW = 32
_MOVES_PER_STEP = 16


class Executed(NamedTuple):
    """One time that an op ran, which it did on the inputs where `reached` holds."""

    op: Operation
    trips: tuple[int, ...]
    reached: Term
    operands: Sequence[Any]
    results: Sequence[Any]


class Run(NamedTuple):
    """`values` holds the last value of each name of the function itself that was given one.

    `calls` are the runs of callees. `steps` includes theirs, each listed as it ends.
    """

    function: Function
    machine: Machine
    values: dict[Value, Any]
    results: Values
    calls: Sequence["Run"] = ()
    steps: Sequence[Executed] = ()


def interpret(placed: Placed, arguments: Sequence[Any], m: Machine, table: OpTable[OpDef]) -> Run:
    """Raises `Unsupported`. The function must have nothing `unmodelled`."""
    function, interpreter = placed.function, _Interpreter(m, table)
    values: dict[Value, Any] = {}
    m.placed, m.interpreter = placed, interpreter
    m.op = function.body.entry.ops[-1]
    try:
        results = interpreter.execute(function, arguments, values)
    except PathEnded:
        results = [_never_returned(m, type) for type in function.result_types]
    finally:
        m.interpreter = None  # It refers back to the machine, which would keep all terms alive.
    return Run(function, m, values, results, interpreter.calls, interpreter.steps)


def _pinned(m: Machine, guide: Guide, value: Any) -> Any:
    if type(value) is not tuple:
        return value
    lanes = tuple(lane._replace(bits=guide.pinned(lane.bits)) for lane in value)
    pairs = zip(value, lanes, strict=True)
    m.record.arguments.update(new.bits for old, new in pairs if old.bits in m.record.arguments)
    return value if lanes == value else lanes


def _never_returned(m: Machine, type: Type) -> Any:
    """Every input is undefined or cut off, so any value will do."""
    if is_reference(type):
        return poison_reference(m, type)
    if not isinstance(type, TensorType):
        return m.poison(type)
    element = m.poison(type.element)
    return Tensor(tuple(m.index(0 if n == DYNAMIC else n) for n in type.shape), lambda _: element)


class _Interpreter:
    def __init__(self, m: Machine, table: OpTable[OpDef]) -> None:
        self.m, self.ops = m, table.ops
        self.calls: list[Run] = []
        self.steps: list[Executed] = []
        self.returns: list[Flow] = []
        self._active: set[str] = set()
        self._nesting = 0
        self._schedules: dict[Region, Schedule] = {}

    def call(self, name: str, arguments: Sequence[Any]) -> Values:
        m = self.m
        callee = m.placed.sibling(name)
        assert callee
        if len(self._active) >= MAX_CALL_DEPTH:
            raise Unsupported(f"calls nested over {MAX_CALL_DEPTH:,} deep")
        if len(self._active) > _SHALLOW:
            allow_deep_recursion()
        function = callee.function
        values: dict[Value, Any] = {}
        with stack_frame(m):
            results = self.execute(function, arguments, values)
        self.calls.append(Run(function, m, values, results))
        return results

    def execute(
        self, function: Function, arguments: Sequence[Any], values: dict[Value, Any]
    ) -> Values:
        if function.name in self._active:
            raise Unsupported("recursion")
        m = self.m
        caller = m.values, self.returns, self._nesting
        m.values, self.returns, self._nesting = values, [], 0
        self._active.add(function.name)
        try:
            for value in function.workgroup + function.private:
                values[value] = attribution(m, value.type)
            with suppress(PathEnded):  # Every path of a function ends, as a rule in a return.
                self.run(function.body, arguments)
            return join(m, self.returns)
        finally:
            self._active.remove(function.name)
            m.values, self.returns, self._nesting = caller

    def run(self, region: Region, arguments: Sequence[Any]) -> Values:
        m, op = self.m, self.m.op
        self._nesting += 1
        try:
            if self._nesting > MAX_NESTING:
                raise Unsupported(f"regions nested over {MAX_NESTING} deep")
            if len(region.blocks) == 1:
                outcome = self.run_block(region.entry, arguments)
                assert not isinstance(outcome, Jump)
                return outcome
            if region not in self._schedules:
                self._schedules[region] = schedule(region)
            return _Graph(self, region, self._schedules[region]).run(arguments)
        finally:
            self._nesting -= 1
            m.op = op

    def run_block(self, block: Block, arguments: Sequence[Any]) -> Values | Jump:
        """What it yields, or where it goes. Raises `PathEnded`."""
        m, values, steps = self.m, self.m.values, self.steps
        if len(steps) + len(block.ops) > MAX_STEPS:
            raise Unsupported(f"over {MAX_STEPS:,} ops")
        values.update(zip(block.arguments, arguments, strict=True))
        last, guide = block.ops[-1] if block.ops else None, m.setup.bound.guide
        for op in block.ops:
            m.op, reached = op, m.reached
            for value in op.results:
                if isinstance(value.type, TensorType):
                    check_size(value.type, m)
            operands = [values[x] for x in op.operands]
            if guide:
                operands = [_pinned(m, guide, value) for value in operands]
            try:
                result = self.ops[op.name].meaning(m, *operands)
            except IllTyped as broken:
                raise Unsupported(f"{op.name} that {broken}") from None
            if op is last and op.is_terminator:
                steps.append(Executed(op, m.trips, reached, operands, ()))
                return self._leave(operands, result)
            results = result if isinstance(result, list) else [result]
            steps.append(Executed(op, m.trips, reached, operands, results))
            for value, held in zip(op.results, results, strict=True):
                values[value] = held
                m.budget.spend(1 + len(held) // _MOVES_PER_STEP if isinstance(held, tuple) else 1)
        return []

    def _leave(self, operands: Values, result: Any) -> Values | Jump:
        self.m.budget.spend()
        if isinstance(result, Jump):
            return result
        if isinstance(result, Yield):
            return result.values
        self.returns.append(Flow(self.m.state, operands))
        raise PathEnded


class _Graph:
    """One run of a region with branches."""

    def __init__(self, interpreter: _Interpreter, region: Region, plan: Schedule) -> None:
        self.interpreter, self.m = interpreter, interpreter.m
        self.blocks, self.plan = region.blocks, plan
        self.waiting: defaultdict[int, list[Flow]] = defaultdict(list)
        self.yielded: list[Flow] = []

    def run(self, arguments: Sequence[Any]) -> Values:
        self.waiting[0].append(Flow(self.m.state, list(arguments)))
        self._run_in_order(self.plan.order)
        return join(self.m, self.yielded)

    def _run_in_order(self, order: Sequence[int | Cycle]) -> None:
        for part in order:
            if isinstance(part, Cycle):
                self._run_cycle(part)
            elif part in self.waiting:
                with suppress(PathEnded):
                    self._run_block(part, join(self.m, self.waiting.pop(part)))

    def _run_cycle(self, cycle: Cycle) -> None:
        if cycle.members.isdisjoint(self.waiting):
            return
        m = self.m
        m.op = self.blocks[cycle.head].ops[-1]
        trips = Trips(m)
        # What enters further on gets to the head first, so that each trip continues the last.
        at_head = self.waiting.pop(cycle.head, [])
        self._run_in_order(cycle.order)
        if at_head:
            self.waiting[cycle.head] += at_head
        with suppress(PathEnded):
            while cycle.head in self.waiting:
                values = join(m, self.waiting.pop(cycle.head))
                if not trips.start(values):
                    self._exit_of(cycle).append(Flow(m.state, None))
                    break
                self.waiting[cycle.head].append(Flow(m.state, values))
                self._run_in_order(cycle.order)
        trips.end()

    def _exit_of(self, cycle: Cycle) -> list[Flow]:
        """The flows that wait where the cycle was last left, if it was."""
        exits = (flows for block, flows in self.waiting.items() if block not in cycle.members)
        return max(exits, key=lambda flows: flows[-1].state.route.depth, default=[])

    def _run_block(self, number: int, incoming: Values) -> None:
        m, block = self.m, self.blocks[number]
        count = len(block.arguments)
        m.values.update(zip(self.plan.live[number], incoming[count:], strict=True))
        outcome = self.interpreter.run_block(block, incoming[:count])
        if not isinstance(outcome, Jump):
            self.yielded.append(Flow(m.state, outcome))
            return
        for state, position in arms(m, outcome.cases, outcome.default):
            end, operands = block.ops[-1].successors[position]
            carried = [m.values[x] for x in (*operands, *self.plan.live[end])]
            self.waiting[end].append(Flow(state, carried))


def check_size(type: Type, m: Machine) -> None:
    if isinstance(type, TensorType) and any(
        size != DYNAMIC and size >> m.setup.index_width - 1 for size in type.shape
    ):
        raise Unsupported(f"{type} with a {m.setup.index_width}-bit index")
