"""How an op is written: the table that the reader and the printer are handed.

A `Spelling` is a name and a template for a range of versions. One template serves to read and
to print. It holds literal words and punctuation, and these directives:

    $0 $1 …    one operand                 $T0 $T1 …   its type
    $*         the remaining operands      $T*         the types of all operands
    $R         the type of a result        $R*         the types of all results
    $attrs     the attribute dictionary    $F          `(operand types) -> result types`
    $RR        the one type of two results
    $B         the next region             $^          the next successor, with its operands
    $name      the declared attribute `name`, in its own syntax

Declared attributes that a template does not name go in the dictionary. Where no template will
do, a `Custom` pair of functions takes its place.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Generic, TypeVar

from verify.ir.attributes import Attribute, spell
from verify.ir.errors import IllTyped, require
from verify.ir.program import SEGMENTS, Operation, Placed, Region, Value
from verify.ir.text.read_attributes import AttributeReader
from verify.ir.text.regex import Regex
from verify.ir.traits import NO_TRAITS, Trait, Traits
from verify.ir.types import Type, opaque_part
from verify.records import cached_property, frozen

OLDEST, NEWEST = 13, 24
"""The versions whose spellings we know."""
DEFAULT_VERSION = 22
"""The spelling of callables, stored sources and ids, and the version of the helper programs."""
ANY_COUNT = range(2**31)
REQUIRED: Any = object()

_TEMPLATE_PART = Regex(r"\$\w*\*|\$\^|\$\w+|\w+|->|.")


@dataclass(frozen=True)  # So that a user's subclass may be an ordinary frozen dataclass.
class Attr:
    """An attribute that an op's model reads. Subclasses give it a value and a syntax.

    `keys` are its names in a dictionary, newest first; `since` is the first version that has it.
    """

    name: str
    default: Any = REQUIRED
    keys: tuple[str, ...] = ()
    since: int = OLDEST

    def key(self, version: int) -> str:
        return self.keys[0] if self.keys else self.name

    def decode(self, written: Attribute) -> Any:
        """The value of a dictionary entry. May raise `IllTyped` or `Unsupported`."""
        return written

    def encode(self, value: Any, version: int) -> str:
        """The text of a dictionary entry."""
        return spell(value)

    def read(self, reader: AttributeReader, take_operand: Callable[[], None]) -> Any:
        """Read `$name`. `take_operand` reads a dynamic operand, such as the `%i` of `[0, %i]`."""
        return self.decode(reader.attribute())

    def write(self, value: Any, version: int, operands: Iterator[str]) -> str:
        """The text of `$name`. `operands` yields the dynamic operands. May raise `Unspellable`."""
        return self.encode(value, version)


@frozen
class Custom:
    """`read` fills a `Parser`. `write` takes a `Writer`, and gives the text after the op's name."""

    read: Callable[[Any], None]
    write: Callable[[Any, Operation], str]


@frozen
class Spelling:
    """`when` narrows it to some uses of the op. A `borrowed` one is another op's: only printed."""

    name: str
    template: str | Custom
    since: int = OLDEST
    until: int = NEWEST
    when: Callable[[Operation], bool] | None = None
    borrowed: bool = False

    @cached_property
    def parts(self) -> tuple[str, ...]:
        return (
            tuple(_TEMPLATE_PART.findall(self.template)) if isinstance(self.template, str) else ()
        )

    @cached_property
    def inline(self) -> tuple[str, ...]:
        return tuple(part[1:] for part in self.parts if part[0] == "$")

    @cached_property
    def tokens(self) -> tuple[str | int, ...]:
        """The parts without the blanks, with each `$0` as its number."""
        parts = (part for part in self.parts if part != " ")
        return tuple(int(x[1:]) if x[0] == "$" and x[1:].isdigit() else x for x in parts)

    @cached_property
    def fixed_operands(self) -> int:
        return sum(isinstance(token, int) for token in self.tokens)


@frozen
class Form:
    """The syntax and typing that a family of ops shares.

    `typing` raises `IllTyped`; it sees only ops with the declared counts and no opaque type.
    `infer` gives the result types, from an op without results, where a template has no `$R`.
    `segments` gives the generic form's operandSegmentSizes, for an op that has them.
    `operands_from` names the ops that must define its operands, where not every value will do.
    `older` holds earlier templates, newest first, each with the last version that used it.
    `ends_with` names the ops that may end a block in its regions; with none, no terminator may.
    `cfg` lets a region have several blocks, which may also end with a branch, or halt.
    `case_segments` is the generic form's attribute that counts the operands of a switch's cases.
    `linking` is the typing rule between the op and one that defines a symbol which it names.
    """

    template: str | Custom
    typing: Callable[[Operation], None]
    operands: int | range
    results: int | range = 1
    attributes: tuple[Attr, ...] = ()
    infer: Callable[[Operation], Sequence[Type]] | None = None
    segments: Callable[[Operation], Sequence[int]] | None = None
    operands_from: tuple[str, ...] = ()
    traits: Traits = NO_TRAITS
    older: tuple[tuple[str | Custom, int], ...] = ()
    regions: int | range = 0
    ends_with: tuple[str, ...] = ()
    cfg: bool = False
    successors: int | range = 0
    case_segments: str = ""
    linking: Callable[[Operation, Operation], None] | None = None

    def having(self, *attributes: Attr) -> Form:
        """With more attributes, which stand just before the dictionary."""
        assert isinstance(self.template, str)
        inline = "".join(f"${attr.name} " for attr in attributes)
        template = self.template.replace("$attrs", f"{inline}$attrs")
        return replace(self, template=template, attributes=self.attributes + attributes)


@frozen(kw_only=True)
class OpSyntax(Form):
    """A form under one op's names: all that is needed to read, type and print it."""

    name: str
    spellings: tuple[Spelling, ...]

    @cached_property
    def attribute_named(self) -> Mapping[str, Attr]:
        return {attr.name: attr for attr in self.attributes}

    def with_defaults(self, attributes: Mapping[str, Any]) -> dict[str, Any]:
        full = {attr.name: attributes.get(attr.name, attr.default) for attr in self.attributes}
        for name, value in full.items():
            if value is REQUIRED:
                raise IllTyped(f"needs the attribute '{name}'")
        return full

    def check_operand_count(self, count: int) -> None:
        _check_count(count, self.operands, "operands")

    def check(self, op: Operation) -> None:
        self.check_operand_count(len(op.operands))
        _check_count(len(op.results), self.results, "results")
        if op.regions or op.successors or self.regions or self.successors:
            _check_count(len(op.regions), self.regions, "regions")
            _check_count(len(op.successors), self.successors, "successors")
            if any(_is_partly_read(region) for region in op.regions):
                return
            for region in op.regions:
                self._check_blocks(region)
        if SEGMENTS in op.attributes:
            require(sum(op[SEGMENTS]) == len(op.operands), "has segments that miss its operands")
        self.typing(op)

    def _check_blocks(self, region: Region) -> None:
        require(self.cfg or len(region.blocks) < 2, "can have only one block in a region")
        for block in region.blocks:
            last = block.ops[-1] if block.ops and block.ops[-1].is_terminator else None
            if last is None:
                ends = " or ".join(self.ends_with) or "a terminator"
                require(not (self.ends_with or self.cfg), f"needs {ends} at the end of a block")
            elif not (self.cfg and (last.successors or Trait.HALTS in last.traits)):
                require(last.name in self.ends_with, f"cannot end a block with {last.name}")


def _is_partly_read(region: Region) -> bool:
    blocks = region.blocks
    return any(op.unmodelled for block in blocks for op in block.ops) or any(
        opaque_part(value.type) for block in blocks for value in block.arguments
    )


def _check_count(count: int, allowed: int | range, what: str) -> None:
    if count != allowed if isinstance(allowed, int) else count not in allowed:
        raise IllTyped(f"cannot have {count} {what}")


Entry = TypeVar("Entry", bound=OpSyntax, covariant=True)


def _readings(forms: Sequence[tuple[Entry, Spelling]]) -> list[tuple[Entry, Spelling]]:
    """One of each that reads alike. Those newer than the default come last: most text is not."""
    ordered = sorted(forms, key=lambda form: form[1].since > DEFAULT_VERSION)
    return list({(op.name, form.template): (op, form) for op, form in ordered}.values())


@frozen(eq=False)
class OpTable(Generic[Entry]):
    """Ops by their newest name, and by every name that they have had.

    `lines_read` belongs to `recall_ops`: what a line means depends on the table.
    `hints` names the attributes that mean nothing on any op. `launches` say how a kernel is run.
    """

    ops: Mapping[str, Entry]
    spelled: Mapping[str, Sequence[tuple[Entry, Spelling]]]
    readings: Mapping[str, Sequence[tuple[Entry, Spelling]]]  # Without those that read alike.
    operands_from: Mapping[str, tuple[str, ...]]  # For the few ops that restrict it.
    hints: Container[str] = frozenset()
    launches: tuple[Callable[[Placed], Any], ...] = ()
    lines_read: dict[str, Any] = field(default_factory=dict)

    @staticmethod
    def of(entries: Iterable[Entry]) -> OpTable[Entry]:
        ops = {entry.name: entry for entry in entries}
        spelled = defaultdict(list)
        for entry in ops.values():
            for spelling in entry.spellings:
                if not spelling.borrowed:
                    spelled[spelling.name].append((entry, spelling))
        readings = {name: _readings(forms) for name, forms in spelled.items()}
        operands_from = {name: op.operands_from for name, op in ops.items() if op.operands_from}
        return OpTable(ops, dict(spelled), readings, operands_from)

    def __repr__(self) -> str:
        return "OpTable(…)"

    def written(self, name: str, version: int) -> str:
        """The name that an op has in a version's text. Some are written as another op."""
        op = self.ops.get(name)
        for spelling in op.spellings if op else ():
            if spelling.since <= version <= spelling.until:
                return spelling.name
        return name

    def create(
        self, name: str, operands: Iterable[Value], results: Iterable[Type], **attributes: Any
    ) -> Operation:
        """A new op, with defaults for the attributes left out. Its typing rule is not run."""
        values = tuple(map(Value, results))
        entry = self.ops[name]
        full = entry.with_defaults(attributes)
        return Operation(name, tuple(operands), values, full, traits=entry.traits)
