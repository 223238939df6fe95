"""The lines and values of a function under construction, and what is in reach where."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from strategies.choices import Unfit
from strategies.environments import target_env
from strategies.listing import Frame, Line, Listing, Operand, block, listing
from strategies.types import Dims, Type

MAX_LANES = 64
_MAX_DEPTH = 3


class Index(NamedTuple):
    """A value that is fit to address a buffer."""

    value: Operand
    limit: int
    """It is below this. With 0 it depends on arguments, and some of their values suit any size."""
    counts: bool = False
    """It is a loop's counter, or an id of a kernel."""
    affine: bool = False
    """An affine map may take it as a dimension."""


@dataclass
class Section:
    lines: list[Line] = field(default_factory=list)
    branches: bool = False
    """It may hold more than one block."""
    pure: bool = False
    """Its runs have no order, so it must not write."""
    loops: int = 0
    """How many loops it is in."""

    def ended(self, terminator: str = "") -> str:
        return block(self.lines, terminator)

    def braced(self, terminator: str = "", label: str = "") -> str:
        head = f"\n{label}:" if label else ""
        return f"{{{head}{self.ended(terminator)}\n}}"


class Mark(NamedTuple):
    lines: int
    visible: int
    indices: int
    notes: int
    size: int
    effects: int


class Sheet:
    def __init__(self, environment: str, workgroup: Dims | None) -> None:
        self.environment, self.workgroup = environment, workgroup
        self.regions = [Section(branches=workgroup is None)]
        self.values: list[Operand] = []
        self.visible: list[Operand] = []
        self.indices: list[Index] = []
        self.notes: list[tuple[object, Any]] = []
        """What earlier ops in reach were made with, each under a key that says where it fits."""
        self.symbols: dict[str, str] = {}
        self.size = 0
        """How many ops there are, constants aside."""
        self.effects = 0
        self.local: set[str] = set()
        """The buffers whose contents the caller cannot see."""
        self.written: set[str] = set()
        self.sizes: dict[str, Dims] = {}
        """Of the values whose types hide a size that is known."""
        self._arguments: set[str] = set()
        self._outermost: set[str] = set()

    def parameter(self, type: Type) -> Operand:
        """A value that an op or a block defines."""
        if type.kind == "vector" and type.lanes > MAX_LANES:
            raise Unfit
        value = Operand(f"%{len(self.values)}", type)
        self.values.append(value)
        self.visible.append(value)
        if len(self.regions) == 1:
            self._outermost.add(value.name)
        return value

    def argument(self, type: Type) -> Operand:
        value = self.parameter(type)
        self._arguments.add(value.name)
        return value

    def is_argument(self, value: Operand) -> bool:
        return value.name in self._arguments

    def is_symbol(self, value: Operand) -> bool:
        """Whether an affine map may take it as one."""
        return value.name in self._arguments or value.name in self._outermost

    def known(self, value: Operand) -> Type:
        """Its type, with the sizes that it hides but that are known."""
        return value.type._replace(dims=self.sizes.get(value.name, value.type.dims))

    def sized(self, value: Operand, sizes: Iterable[int]) -> Operand:
        """Note the sizes that it has, at least for some arguments."""
        self.sizes[value.name] = tuple(sizes)
        return value

    def is_spent(self, value: Operand) -> bool:
        """Whether it is a buffer that the caller will see changed, so that nothing need read it."""
        return value.name in self.written and value.name not in self.local

    def add(self, line: Line) -> None:
        self.regions[-1].lines.append(line)

    @contextmanager
    def region(
        self, *, loops: bool = False, pure: bool = False, branches: bool = False
    ) -> Iterator[Section]:
        """What is defined within goes out of reach at the end."""
        if len(self.regions) > _MAX_DEPTH:
            raise Unfit
        outer, mark = self.regions[-1], self.mark()
        self.regions.append(Section([], branches, pure or outer.pure, outer.loops + loops))
        try:
            yield self.regions[-1]
        finally:
            self.regions.pop()
            inner = self.visible[mark.visible :]
            self.visible[mark.visible :] = [v for v in inner if v.name in self._arguments]
            del self.indices[mark.indices :], self.notes[mark.notes :]

    def mark(self) -> Mark:
        lines, notes = len(self.regions[-1].lines), len(self.notes)
        return Mark(lines, len(self.visible), len(self.indices), notes, self.size, self.effects)

    def undo(self, mark: Mark) -> None:
        del self.regions[-1].lines[mark.lines :]
        del self.visible[mark.visible :], self.indices[mark.indices :], self.notes[mark.notes :]
        self.size, self.effects = mark.size, mark.effects

    def finish(self, result: Operand | None) -> Listing:
        frame = Frame(target_env(self.environment), self.symbols, self.workgroup)
        return listing(self.regions[0].lines, result, self.values, self._arguments, frame)
