"""Running a source and its target on the same arguments, in one reading."""

from collections.abc import Callable
from dataclasses import field, replace
from enum import Enum, auto
from functools import partial
from typing import Any

from verify.ir.liveness import live_ops
from verify.ir.program import Placed
from verify.ir.text.syntax import OpTable
from verify.ir.types import IntType, Type, nested_types
from verify.records import cached_property, dataclass
from verify.refinement import index_fits, observed, signature
from verify.refinement.dead_code import only_observed, without_dead_code
from verify.refinement.interface import declared_bindings, delivery, index_width_in_chains
from verify.refinement.questions import questions
from verify.refinement.runs import Reading, Runs
from verify.refinement.signature import Argument, Link
from verify.refinement.watched import Watched
from verify.semantics.bound import DEFAULT_BOUND, Bound
from verify.semantics.budget import Budget
from verify.semantics.checkpoints import LongLoops
from verify.semantics.definition import OpDef
from verify.semantics.interpreter import Run, interpret
from verify.semantics.kernels import launches_of, require_one_spread, run_each, shared_launch
from verify.semantics.launch import Invocation, Launch
from verify.semantics.licences import Licences
from verify.semantics.machine import Machine, Record, Setup
from verify.semantics.memory import WORD
from verify.semantics.recasts import is_reference
from verify.terms.numpy_backend import Columns
from verify.terms.term import FALSE, TRUE, Term, all_of

_NOTHING_DECLARED = Record()


class Coverage(Enum):
    """How much of a kernel's grid is run. What is not all of it is arbitrary."""

    INVOCATION = auto()
    WORKGROUP = auto()
    GRID = auto()


@dataclass(eq=False)
class Pair:
    """Raises `IllTyped` where the signatures have no relation.

    `index_width_in_passes` and `spirv` count where the functions themselves say nothing.
    """

    source: Placed
    target: Placed
    table: OpTable[OpDef]
    index_width_in_passes: int | None = None
    spirv: bool = False
    bound: Bound = DEFAULT_BOUND
    hints: Columns | None = None
    launches: tuple[Launch, Launch] | None = None  # If they are kernels.
    coverage: Coverage = Coverage.INVOCATION
    long_loops: LongLoops = LongLoops.UNROLL
    asked: tuple[set[str], set[str]] = field(default_factory=lambda: (set(), set()))

    def __post_init__(self) -> None:
        source, target = self.source.function, self.target.function
        ours, theirs = ([x.type for x in side.arguments] for side in (source, target))
        self.launches = self.launches or launches_of(self.source, self.target, self.table)
        self.delivery = delivery(source, self.target) if self.launches else None
        theirs = list(self.delivery.carriers) if self.delivery else theirs
        self.argument_links = signature.link(ours, theirs, "arguments")
        self.result_links = signature.link(source.result_types, target.result_types, "results")

    @cached_property
    def index_width(self) -> int:
        """Dead code has no say in it."""
        if width := signature.index_width_in(self.argument_links + self.result_links):
            return width
        sides = (self.target, self.source)
        declared = next(filter(None, (x.index_width for x in self.launches or ())), None)
        given = self.index_width_in_passes or declared
        dialects = self.target.dialects() | self.source.dialects()
        if "builtin" not in dialects:
            if "spirv" not in dialects:
                return given or (32 if self.spirv else 64)
            ends = [side.function.body.entry.ops[-1] for side in sides]  # These are never dead.
            spirv = self.spirv or any([x.dialect == "spirv" and x.is_terminator for x in ends])
            if spirv and not index_width_in_chains((*self.target.walk(), *self.source.walk())):
                return given or 32
        live = [op for side in sides for op in live_ops(side)]
        spirv = self.spirv or any(op.dialect == "spirv" for op in live)
        in_casts = signature.index_width_in_casts(live)
        return in_casts or given or index_width_in_chains(live) or (32 if spirv else 64)

    @property
    def shows_anything(self) -> bool:
        """Whether there are results, or there may be memory that a caller can see."""
        if (
            self.result_links
            or self.launches
            or any(is_reference(link.type) for link in self.argument_links)
        ):
            return True
        return any(op.references for side in (self.source, self.target) for op in side.walk())

    @property
    def lowers_to_spirv(self) -> bool:
        kinds = (function.kind for function in self.target.with_callees())
        has_ops = "spirv" in self.target.dialects()
        return self.spirv or has_ops or "spirv.func" in kinds

    @cached_property
    def source_types(self) -> set[Type]:
        types = {type for function in self.source.with_callees() for type in function.types}
        return {part for type in types for part in nested_types(type)}

    @cached_property
    def _packs(self) -> bool:
        """Whether the target allocates words for the source's narrower integers."""
        if "memref" not in self.target.dialects() or not (theirs := _allocated(self.target)):
            return False
        ours = _allocated(self.source)
        words = [x.width for x in theirs - ours] + [WORD] * self.lowers_to_spirv
        return any(x.width < word for x in ours for word in words)

    def reads(self, side: int, *names: str) -> bool:
        """Whether the source (0) or the target (1) has asked for any of these ids so far."""
        return not self.asked[side].isdisjoint(names)

    @cached_property
    def repeats(self) -> bool:
        """Whether invocations may rightly update one cell."""
        ops = (op for side in (self.source, self.target) for op in side.walk())
        return any("atomic" in op.name.lower() for op in ops)

    def run(self, reading: Reading, budget: Budget, *, open_choices: bool = False) -> Runs:
        """Raises `Unsupported` and `Exhausted`."""
        if self.launches and "affine" in self.target.dialects() and not self.launches[0].count:
            # A stricter target often has the source's very terms, and what proves it proves both.
            runs = self._run(self.source, self.target, reading, budget, open_choices, True)
            if _is_plainly_right(runs):
                return runs
        runs = self._run(self.source, self.target, reading, budget, open_choices)
        source = without_dead_code(self.source, runs.source.machine)
        if source is not self.source and runs.source.machine.record.undefined_from:
            # What is defined as the source guesses an undefined value need not be for every value.
            opened = (
                runs if open_choices else self._run(self.source, self.target, reading, budget, True)
            )
            source = without_dead_code(self.source, opened.source.machine)
        target = without_dead_code(self.target, runs.target.machine)
        if source is self.source and target is self.target:
            return runs
        lean = self._run(source, target, reading, budget, open_choices)
        # A dead op may have been defined only thanks to an assumption.
        lean.target.machine.record.consulted.update(runs.assumptions)
        return lean

    def _run(
        self,
        ours: Placed,
        theirs: Placed,
        reading: Reading,
        budget: Budget,
        open_choices: bool,
        as_source: bool = False,
    ) -> Runs:
        machine = partial(self._machine, reading, budget, self._declared(reading, budget))
        right = machine(None, as_source=as_source, packs=self._packs)
        left = machine(right, open_choices=open_choices)
        left.op = self.source.function.body.entry.ops[-1]
        arguments = signature.arguments_of([x.type for x in self.source.function.arguments], left)
        target = self._interpret(theirs, right, arguments, self.argument_links)
        source = self._interpret(ours, left, arguments)
        buffers = observed.watched(source, target, arguments)
        results = observed.compare(source, target, self.result_links, buffers)
        given = self._defined(left, right, arguments)
        cut_off = ~all_of([left.record.followed, right.record.followed])
        defined = list(given)
        given.append(left.record.followed)
        if reading.index_fits:
            extensions = self._excuses(machine, left, right, theirs, arguments, buffers)
            results, whole_run = index_fits.excused(results, extensions)
            cut_off |= index_fits.in_doubt(extensions)
            given.append(~whole_run)
        if self.bound.guide:
            given.append(all_of(self.bound.guide.assumed))
        given = [condition for condition in dict.fromkeys(given) if condition is not TRUE]
        sink = FALSE if cut_off is FALSE else all_of(defined) & cut_off
        return Runs(reading, source, target, arguments, results, given, sink, self.hints, buffers)

    def _machine(
        self,
        reading: Reading,
        budget: Budget,
        declared: Record,
        rival: Machine | None,
        index_width: int = 0,
        **changes: Any,
    ) -> Machine:
        """A source's has a `rival`, whose choices it guesses."""
        widened = reading.widened if rival else frozenset()
        given = reading.assumed, widened, reading.extension
        changes |= {"bound": self.bound, "long_loops": self.long_loops}
        setup = Setup(index_width or self.index_width, *given, **changes)
        record = Record(named=dict(declared.named), globals=dict(declared.globals))
        m = Machine(setup, rival, budget, Licences(reading.loose), record=record)
        if self.launches:
            own, other = self.launches if rival else self.launches[::-1]
            m.invocation = Invocation(shared_launch(own, other))
        return m

    def _declared(self, reading: Reading, budget: Budget) -> Record:
        """A kernel's bindings, with which every run starts."""
        if not self.launches:
            return _NOTHING_DECLARED
        scratch = replace(self._machine(reading, budget, Record(), Machine()), invocation=None)
        return declared_bindings(self.source, scratch, self.table)

    def _defined(self, left: Machine, right: Machine, arguments: list[Argument]) -> list[Term]:
        """What holds where the source is defined. It also notes the ids that each side read."""
        given = [~event.condition for event in left.record.undefined_behaviour]
        if right.record.counts_elements:  # It always holds, but costs a solver products.
            given += [argument.fits_in_memory() for argument in arguments]
        if left.invocation and right.invocation:
            given += left.invocation.facts(right.invocation)
            self.asked[0].update(name for name, _ in left.invocation.asked)
            self.asked[1].update(name for name, _ in right.invocation.asked)
        return given

    def _excuses(
        self,
        machine: Callable[..., Machine],
        left: Machine,
        right: Machine,
        theirs: Placed,
        arguments: list[Argument],
        buffers: list[Watched],
    ) -> list[index_fits.Excuses]:
        """Those of `index-fits`, with the arguments extended by their sign and by zeros."""
        live = only_observed(self.source, left)  # A dead op earns no excuse.
        links = list(signature.identity_links(self.source.function.result_types))

        def again(**changes: Any) -> Run:
            """With a rival that chose nothing, no choice can be made just to earn an excuse."""
            rival = Machine(record=Record(named=right.record.named | left.record.named))
            rival.placed = theirs
            return self._interpret(live, machine(rival, **changes), arguments)

        def excuses(signed: bool) -> index_fits.Excuses:
            narrow = again()
            wide = again(index_width=64, narrow_index=self.index_width, signed_index=signed)
            return index_fits.excuses(wide.machine, observed.compare(narrow, wide, links, buffers))

        return [excuses(True), excuses(False)]

    def _interpret(
        self, placed: Placed, m: Machine, arguments: list[Argument], links: list[Link] | None = None
    ) -> Run:
        """Without `links`, the arguments arrive as the source takes them."""
        if links is None:
            links = list(signature.identity_links([argument.type for argument in arguments]))
        m.op = placed.function.body.entry.ops[-1]
        pairs = zip(arguments, links, strict=True)
        values = [value for argument, link in pairs for value in argument.given(m, link)]
        if self.delivery and not m.is_source:
            values = self.delivery.deliver(m, values)
        once = partial(interpret, placed, values, m, self.table)
        if not m.invocation:
            return once()
        if self.coverage == Coverage.INVOCATION:
            run = once()
        else:
            run = run_each(m, once, blocks=self.coverage == Coverage.GRID, repeats=self.repeats)
        require_one_spread(m.invocation)
        return run


def _allocated(side: Placed) -> set[IntType]:
    """The integers of which it allocates memrefs."""
    made = (op.type for op in side.walk() if op.name in ("memref.alloc", "memref.alloca"))
    return {x for type in made for x in nested_types(type) if isinstance(x, IntType)}


def _is_plainly_right(runs: Runs) -> bool:
    machines = runs.source.machine, runs.target.machine
    if any(m.licences or m.record.undefined_from for m in machines):
        return False
    excluded = {~condition for condition in runs.given}
    return all(each.wrong in excluded for each in questions(machines[1], runs.results))
