"""One symbolic run: what an op's meaning may ask, and what it may report."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import field
from typing import Any, NamedTuple, Protocol

from verify.ir.errors import Unsupported
from verify.ir.program import Operation, Placed, Region, Value
from verify.ir.types import F32, FloatType, IndexType, IntType, Type, lane_types
from verify.records import dataclass, frozen
from verify.semantics.bound import DEFAULT_BOUND, Bound
from verify.semantics.budget import Budget
from verify.semantics.checkpoints import Checkpoint, LongLoops
from verify.semantics.choices import Choices
from verify.semantics.lanes import Lane, Lanes
from verify.semantics.launch import Invocation
from verify.semantics.licences import Licences
from verify.semantics.memory import Allocation, Initial, Store
from verify.semantics.state import State
from verify.terms.floats import Float
from verify.terms.term import FALSE, TRUE, Term, const, ite

MAX_INTEGER_WIDTH = 128


class Event(NamedTuple):
    """Something that happens at an op when `condition` holds."""

    condition: Term
    op: Operation
    what: str
    trips: tuple[int, ...] = ()


class Interpreter(Protocol):
    def call(self, name: str, arguments: Sequence[Any]) -> list[Any]: ...

    def run(self, region: Region, arguments: Sequence[Any]) -> list[Any]: ...


class Cast(NamedTuple):
    """The last time that an `unrealized_conversion_cast` ran, with its operands' types."""

    types: tuple[Type, ...]
    operands: Sequence[Any]
    results: Sequence[Any]


class Masking(NamedTuple):
    """What a `vector.mask` asks of the op in its region."""

    lanes: Lanes
    passthru: Lanes = ()


@frozen(slots=True)
class Setup:
    """The settings of a run."""

    index_width: int = 64
    assumed: frozenset[str] = frozenset()
    widened: frozenset[Type] = frozenset()  # Floats that are held in f32, unrounded.
    extension: str = "any"  # How narrow arguments fill their carriers: any, sign or zero.
    signed_index: bool = True  # How an index of a narrower machine is extended.
    narrow_index: int | None = None  # What an index of this width computes otherwise is poison.
    open_choices: bool = False
    as_source: bool = False  # Whether a target's affine maps are as strict as a source's.
    packs: bool = False  # Whether a target keeps narrow elements in words that it allocates.
    first_call: bool = False  # Whether globals still hold their initial values.
    bound: Bound = DEFAULT_BOUND
    long_loops: LongLoops = LongLoops.UNROLL


@dataclass(eq=False, slots=True)
class Record:
    """What a run has met, on any of its paths."""

    undefined_behaviour: list[Event] = field(default_factory=list)
    origins: list[Event] = field(default_factory=list)  # Of poison and undefined values.
    cut_off: list[Event] = field(default_factory=list)  # Runs that were not followed to their end.
    followed: Term = TRUE  # Holds on the inputs that have not been cut off so far.
    trips: int = 0
    uncertain_trips: int = 0
    consulted: set[str] = field(default_factory=set)  # Assumptions.
    computed: list[Term] = field(default_factory=list)  # Floats.
    arguments: set[Term] = field(default_factory=set)
    narrow_arguments: bool = False  # Whether one went into a wider carrier.
    counts_elements: bool = False  # Whether it made a tensor's size as a sum or a product.
    cast_from: dict[tuple[Value, ...], Cast] = field(default_factory=dict)
    undefined_lanes: dict[int, tuple[Lane, Operation]] = field(default_factory=dict)
    undefined_from: dict[Term, Operation] = field(default_factory=dict)  # For each use of one.
    stores: list[Store] = field(default_factory=list)
    named: dict[str, Allocation] = field(default_factory=dict)  # Globals and bindings.
    globals: dict[str, Type] = field(default_factory=dict)  # The types that they are declared with.
    bound: dict[str, Any] = field(default_factory=dict)  # Arguments that arrive in bindings.
    subspans: list[Any] = field(default_factory=list)  # The views of bindings that were made.
    checkpoints: list[Checkpoint] = field(default_factory=list)
    forgotten: dict[str, Initial] = field(default_factory=dict)  # Memory that a summary made up.
    last_trips: list[Term] = field(default_factory=list)  # Each holds in a summary's last trip.


@dataclass(eq=False)
class Machine:
    """The target runs first. The source's machine has it as its `rival`."""

    setup: Setup = field(default_factory=Setup)
    rival: Machine | None = None
    budget: Budget = field(default_factory=Budget)
    licences: Licences = field(default_factory=Licences)
    state: State = field(default_factory=State)
    record: Record = field(default_factory=Record)
    invocation: Invocation | None = None  # If it runs a kernel.
    choices: Choices = field(init=False)

    op: Operation = field(init=False)
    masking: Masking | None = None
    operands: Lanes = ()  # The lanes that a scalar rule is being applied to.
    placed: Placed = field(init=False)
    trips: tuple[int, ...] = ()  # Of the loops around the op, outermost first, counted from 0.
    counters: tuple[Term, ...] = ()  # Of the summarised loops around the op.
    values: dict[Value, Any] = field(default_factory=dict)  # Of the function that is running.
    interpreter: Interpreter | None = None

    def __post_init__(self) -> None:
        self.choices = Choices(self.rival.choices if self.rival else None, self.setup.open_choices)

    def __getitem__(self, attribute: str) -> Any:
        return self.op.attributes[attribute]

    @property
    def is_source(self) -> bool:
        return self.rival is not None

    @property
    def reached(self) -> Term:
        """The inputs that get here. Those that were cut off stay on the path, as noise."""
        followed = self.record.followed
        return self.state.path if followed is TRUE else self.state.path & followed

    def call(self, name: str, arguments: Sequence[Any]) -> list[Any]:
        assert self.interpreter
        return self.interpreter.call(name, arguments)

    def run(self, region: Region, *arguments: Any) -> list[Any]:
        """What a region yields. Raises `PathEnded` if it never does."""
        assert self.interpreter
        return self.interpreter.run(region, arguments)

    def format(self, type: Type) -> FloatType:
        """The format in which floats of a type are held."""
        assert isinstance(type, FloatType)
        return F32 if self.setup.widened and type in self.setup.widened else type

    def width(self, type: Type) -> int:
        """The bits in which a scalar is held."""
        if isinstance(type, IndexType):
            return self.setup.index_width
        if isinstance(type, FloatType):
            return self.format(type).width
        if isinstance(type, IntType) and 0 < type.width <= MAX_INTEGER_WIDTH:
            return type.width
        raise Unsupported(str(type))

    def index(self, value: int) -> Term:
        return const(value, self.setup.index_width)

    def extend_index(self, bits: Term, width: int) -> Term:
        return bits.sext(width) if self.setup.signed_index else bits.zext(width)

    def assumes(self, assumption: str) -> bool:
        """Ask only where the answer matters: a verdict lists what was asked for."""
        if assumption in self.setup.assumed:
            self.record.consulted.add(assumption)
        return assumption in self.setup.assumed

    def undefined_if(self, condition: Term, why: str) -> None:
        """The whole run has undefined behaviour. Count a poison operand in: its bits are noise."""
        if condition is not FALSE:
            if type(condition) is not Term or condition.width != 1:  # Such as `a == b`.
                raise TypeError(f"a condition is a Term of 1 bit, not {condition!r:.40}")
            event = Event(self.reached & condition, self.op, why, self.trips)
            self.record.undefined_behaviour.append(event)

    def cut_off(self, why: str) -> None:
        """Nothing is known of the inputs that get here."""
        self.record.cut_off.append(Event(self.state.path, self.op, why, self.trips))
        self.record.followed &= ~self.state.path

    def poison_if(self, condition: Term, lane: Lane) -> Lane:
        if condition is FALSE:
            return lane
        self.record.origins.append(Event(condition, self.op, "poison"))
        return Lane(lane.bits, lane.poison | condition, lane.undefined)

    def poison(self, type: Type) -> Lanes:
        self.record.origins.append(Event(TRUE, self.op, "poison"))
        return tuple(Lane(const(0, self.width(lane)), TRUE) for lane in lane_types(type))

    def undefined(self, type: Type) -> Lanes:
        self.record.origins.append(Event(TRUE, self.op, "an undefined value"))
        lanes = tuple(Lane(const(0, self.width(lane)), undefined=True) for lane in lane_types(type))
        for lane in lanes:  # Equal lanes may come from different ops, and a move keeps the id.
            self.record.undefined_lanes[id(lane)] = lane, self.op
        return lanes

    def choose(self, kind: str, width: int, *about: Term, guess: int = 0) -> Term:
        """Bits that the op is free to pick. A source guesses no choice of another trip."""
        return self.choices.choose(kind, width, about + self.counters, guess)

    def use(self, lane: Lane) -> Lane:
        """The lane as one use sees it: an undefined value is chosen afresh."""
        if not lane.undefined:
            return lane
        bits = self.choose("undef", lane.bits.width)
        self.record.undefined_from[bits] = self.record.undefined_lanes.get(
            id(lane), (lane, self.op)
        )[1]
        return Lane(bits, lane.poison)

    def spread(self, lanes: Lanes, count: int) -> Lanes:
        """An operand whose lanes are to fill `count` places. It is one use, so one value."""
        return tuple(map(self.use, lanes)) if count > len(lanes) else lanes

    def select(self, condition: Term, then: Lanes, otherwise: Lanes) -> Lanes:
        """Passes on the poison of the chosen arm only."""
        if condition.value is not None:
            return then if condition.value else otherwise
        self.budget.spend(len(then))
        pairs = zip(map(self.use, then), map(self.use, otherwise), strict=True)
        return tuple(
            Lane(ite(condition, a.bits, b.bits), ite(condition, a.poison, b.poison))
            for a, b in pairs
        )

    def merge(self, condition: Term, then: Lanes, otherwise: Lanes) -> Lanes:
        """At a join. Unlike `select`, it is no use of a lane that both paths bring."""
        if then == otherwise:
            return then
        pairs = zip(then, otherwise, strict=True)
        return tuple([a if a == b else self.select(condition, (a,), (b,))[0] for a, b in pairs])

    def pick(self, position: Term, options: Sequence[Lanes]) -> Lanes:
        """The option at a position. Out of range, it is any of them."""
        if position.value is not None:
            return options[min(position.value, len(options) - 1)]
        for bit in range(min((len(options) - 1).bit_length(), position.width)):
            odd = position.extract(bit, 1)
            pairs = zip(options[1::2], options[::2], strict=False)
            unpaired = options[len(options) & ~1 :]
            options = [*(self.select(odd, high, low) for high, low in pairs), *unpaired]
        return options[0]

    def settle(self, value: Float, type: Type) -> Term:
        """The bits in which a float result of `type` is held."""
        if value.computed and self.setup.widened and type in self.setup.widened:
            assert isinstance(type, FloatType)
            rounded = value.convert(type).convert(value.type)
            folded = value.bits.value is not None  # A compiler folds in the narrow type.
            value = rounded.where(self.choose("round", 1, value.value, guess=folded), value)
        if not value.computed:
            return value.bits
        self.record.computed.append(value.value)
        return value.with_payload(self.choose("nan", value.type.width, value.value))
