"""Relating two signatures lane by lane: what the target is given, and what it must return."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import Any

from verify.dialects.integer_rules import wraps
from verify.ir.errors import IllTyped, Unsupported
from verify.ir.program import Operation
from verify.ir.types import (
    DYNAMIC,
    INDEX,
    FloatType,
    IntType,
    TensorType,
    Type,
    lane_count,
    lane_types,
    nested_types,
)
from verify.records import cached_property, dataclass, frozen
from verify.refinement import references
from verify.semantics import carriers
from verify.semantics.allocations import MAX_ELEMENTS
from verify.semantics.interpreter import check_size
from verify.semantics.lanes import Lane, Lanes
from verify.semantics.machine import Machine, Setup
from verify.semantics.recasts import Reference, is_reference
from verify.semantics.tensors import Elements, Index, Tensor, is_listed
from verify.terms.term import TRUE, Term, ite, variable

_FEW_LANES = 64  # The variables of such an argument are kept for the next function.


@frozen
class Link:
    """A source value, and the target values at `positions` that carry it."""

    type: Type
    carriers: tuple[Type, ...]
    positions: slice

    @cached_property
    def by_index(self) -> bool:
        """Whether both sides are tensors that are related element by element, without listing."""
        return _by_index(self.type, self.carriers[0])

    @cached_property
    def index_width(self) -> int | None:
        """Of the integers that carry an index in it."""
        if INDEX not in nested_types(self.type):
            return None
        if carriers.are_halves(*self.scalar_types()):
            return 64
        for scalar, carrier in zip(*self.scalar_types(), strict=True):
            if scalar == INDEX and isinstance(carrier, IntType) and carrier.width in (32, 64):
                return carrier.width
        return None

    def scalar_types(self) -> tuple[tuple[Type, ...], tuple[Type, ...]]:
        return self._scalar_types

    @cached_property
    def _scalar_types(self) -> tuple[tuple[Type, ...], tuple[Type, ...]]:
        if is_reference(self.type):  # What they hold need not correspond.
            return _innermost(self.type), _innermost(self.carriers[0])
        if self.by_index:
            source, target = self.type, self.carriers[0]
            assert isinstance(source, TensorType) and isinstance(target, TensorType)
            return lane_types(source.element), lane_types(target.element)
        return carriers.scalar_types([self.type]), carriers.scalar_types(self.carriers)


def _innermost(type: Type) -> tuple[Type, ...]:
    return tuple(nested_types(type))[-1:]


def _by_index(source: Type, target: Type) -> bool:
    return (
        isinstance(source, TensorType)
        and isinstance(target, TensorType)
        and len(source.shape) == len(target.shape)
        and all(
            a == b or DYNAMIC in (a, b) for a, b in zip(source.shape, target.shape, strict=True)
        )
        and not (is_listed(source) and target.is_static)
    )


def link(sources: Sequence[Type], targets: Sequence[Type], what: str) -> list[Link]:
    """Raises `IllTyped` where the types have no relation."""
    return list(_links(tuple(sources), tuple(targets), what))


@lru_cache(maxsize=4096)
def _links(sources: tuple[Type, ...], targets: tuple[Type, ...], what: str) -> list[Link]:
    for type in (*sources, *targets):
        if any(map(is_reference, list(nested_types(type))[1:])):
            raise Unsupported(f"{type} in a signature")
    if sum(map(is_reference, sources)) != sum(map(is_reference, targets)):
        raise Unsupported(f"{what} with other buffers in the target")
    links, start = [], 0
    try:
        for source in sources:
            end = start + _carrier_count(source, targets[start:])
            links.append(Link(source, tuple(targets[start:end]), slice(start, end)))
            start = end
            if links[-1].carriers == (source,) or is_reference(source):
                continue
            scalars, carrying = links[-1].scalar_types()
            if not carriers.are_halves(scalars, carrying):
                if len(scalars) != len(carrying):
                    raise IllTyped
                for pair in set(zip(scalars, carrying, strict=True)):
                    carriers.check_carrier(*pair)
        if start != len(targets):
            raise IllTyped
    except IllTyped:
        before, after = (", ".join(map(str, side)) for side in (sources, targets))
        raise IllTyped(f"the {what} ({after}) cannot carry the source's ({before})") from None
    return links


def _carrier_count(source: Type, targets: Sequence[Type]) -> int:
    if targets and is_reference(source) != is_reference(targets[0]):
        raise IllTyped
    if targets and (is_reference(source) or _by_index(source, targets[0])):
        return 1
    missing = carriers.listed_count(source)
    for count, target in enumerate(targets, 1):
        if is_reference(target):
            break
        missing -= carriers.listed_count(target)
        if missing <= 0:
            return count
    raise IllTyped


def index_width_in(links: Sequence[Link]) -> int | None:
    """The width of the integers that carry an index."""
    return next((each.index_width for each in links if each.index_width), None)


def index_width_in_casts(ops: Iterable[Operation]) -> int | None:
    for op in ops:
        if op.name == "builtin.unrealized_conversion_cast" and len(op.operands) == 1:
            for ends in ((op.operands[0].type, op.type), (op.type, op.operands[0].type)):
                try:
                    if width := index_width_in(link(ends[:1], ends[1:], "cast")):
                        return width
                except (IllTyped, Unsupported):
                    continue
    return None


@dataclass(eq=False)
class Argument:
    """The variables of one argument of the source.

    A tensor that is not listed has `sizes`, and gets variables for each element that is read.
    A memref or a pointer is a `reference`, as a rule to the argument's `own` allocation.
    """

    name: str
    type: Type
    m: Machine
    lanes: Lanes = ()
    sizes: Index = ()
    elements: Elements | None = None
    own: Reference | None = None
    reference: Reference | None = None

    def __post_init__(self) -> None:
        check_size(self.type, self.m)
        if is_reference(self.type):
            self.reference = self.own = references.arbitrary(self.m, self.name, self.type)
        elif isinstance(self.type, TensorType) and not is_listed(self.type):
            element = self.type.element
            self.elements = Elements(
                self.m, lambda _: self._variables(f"{self.name}.read{len(self.reads)}", element)
            )
            bits = self.m.setup.index_width  # A size is never negative.
            self.sizes = tuple(
                variable(f"{self.name}.size{axis}", bits - 1).zext(bits)
                if size == DYNAMIC
                else self.m.index(size)
                for axis, size in enumerate(self.type.shape)
            )
        else:
            self.lanes = self._variables(self.name, self.type)

    @property
    def reads(self) -> dict[Index, Lanes]:
        return self.elements.read if self.elements else {}

    def fits_in_memory(self) -> Term:
        """Whether a dynamic tensor has no more elements than a buffer may, empty axes aside."""
        if all(size.value is not None for size in self.sizes):
            return TRUE
        most = min(MAX_ELEMENTS, (1 << self.m.setup.index_width - 1) - 1)
        total, fits = self.m.index(1), TRUE
        for size in self.sizes:
            factor = ite(size.eq(0), size.like(1), size)
            fits &= ~wraps(Term.__mul__, total, factor, signed=True)
            total *= factor
        return fits & total.ule(most)

    def _variables(self, name: str, type: Type) -> Lanes:
        self.m.budget.spend(count := lane_count(type))
        make = _few_lanes if count <= _FEW_LANES else _lanes
        return make(name, type, self.m.setup.index_width)

    def element(self, index: Index) -> Lanes:
        assert self.elements
        return self.elements.at(tuple(x.sext(self.m.setup.index_width) for x in index))

    def given(self, m: Machine, relation: Link) -> list[Any]:
        """The argument as the machine's function takes it."""
        if self.reference:
            return [references.passed(m, self.reference, self.type, relation.carriers[0])]
        scalars, carrying = relation.scalar_types()

        def carried(lanes: Lanes) -> Lanes:
            held = lanes
            if m.setup.widened or m.setup.index_width != self.m.setup.index_width:
                pairs = zip(lanes, scalars, strict=True)
                held = tuple(Lane(_held(m, lane.bits, type)) for lane, type in pairs)
            m.record.arguments.update([lane.bits for lane in held])
            return carriers.carry(m, held, scalars, carrying)

        if not relation.by_index:
            whole = Tensor(self.sizes, self.element) if self.elements else self.lanes
            lanes = carried(carriers.flatten(whole, self.type))
            return carriers.unflatten(m, lanes, relation.carriers)
        assert isinstance(self.type, TensorType) and isinstance(relation.carriers[0], TensorType)
        sizes_of_both = zip(self.type.shape, relation.carriers[0].shape, strict=True)
        if any(ours == DYNAMIC != theirs for ours, theirs in sizes_of_both):
            raise IllTyped(f"{relation.carriers[0]} cannot carry every {self.type}")
        listed = None if self.elements else Tensor.from_lanes(m, self.type, self.lanes)
        sizes = (
            listed.sizes if listed else tuple(size.sext(m.setup.index_width) for size in self.sizes)
        )
        at = listed.at if listed else self.element
        return [Tensor.of(sizes, lambda index: carried(at(index)))]


def _lanes(name: str, type: Type, index_width: int) -> Lanes:
    m = Machine(Setup(index_width))

    def lane(number: int, scalar: Type) -> Lane:
        format = scalar if isinstance(scalar, FloatType) else None
        return Lane(variable(f"{name}.{number}", carriers.stored_width(m, scalar), format))

    return tuple(lane(*each) for each in enumerate(lane_types(type)))


_few_lanes = lru_cache(maxsize=1024)(_lanes)


def arguments_of(types: Sequence[Type], m: Machine) -> list[Argument]:
    arguments = [Argument(f"arg{number}", type, m) for number, type in enumerate(types)]
    for number, each in enumerate(arguments):
        if each.own:
            earlier = [
                x.reference for x in arguments[:number] if x.reference and x.type == each.type
            ]
            each.reference = references.maybe_one_of(m, each.name, each.own, earlier)
    return arguments


def _held(m: Machine, bits: Term, type: Type) -> Term:
    if type == INDEX:
        return m.extend_index(bits, m.setup.index_width)
    return carriers.from_bits(m, bits, type)


def identity_links(types: Sequence[Type]) -> Iterator[Link]:
    return map(_identity_link, types, range(len(types)))


@lru_cache(maxsize=512)
def _identity_link(type: Type, position: int) -> Link:
    return Link(type, (type,), slice(position, position + 1))
