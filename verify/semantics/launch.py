"""How a kernel is launched, and the ids that one invocation of it sees."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator
from dataclasses import field, fields

from verify.ir.errors import Unsupported
from verify.records import dataclass, frozen
from verify.semantics.exact import Exact
from verify.terms.term import Term, const, variable

Axes = tuple[int, ...]
"""A number for each of x, y and z."""

ID_WIDTH = 32
MOVED_WORK = "work that moves between invocations, on a grid that is not static and small"

SIZE_OF = {
    "thread_id": "block_dim",
    "block_id": "grid_dim",
    "lane_id": "subgroup_size",
    "subgroup_id": "num_subgroups",
}
_ID_OF = {size: id for id, size in SIZE_OF.items()}
ALONG_AXES = ("thread_id", "block_id", "block_dim", "grid_dim")


@frozen
class Launch:
    """What is written about a kernel's grid. Any part may be left open.

    `size` counts the invocations of a workgroup, and `count` the workgroups, at `most` so many.
    A launch that `is_promise` sets nothing: the kernel only counts on it. `mapping` names the
    attribute of the one `scf.forall` that gives each workgroup an iteration. If it `is_partial`,
    the compiler may know more of the count than is written here. A count that `is_computed` is
    given, though perhaps by no constant. Two that have one `formula` are computed alike.
    """

    size: Axes | None = None
    count: Axes | None = None
    most: Axes | None = None
    subgroup_size: int | None = None
    index_width: int | None = None
    mapping: str = ""
    is_promise: bool = False
    is_partial: bool = False
    is_computed: bool = False
    formula: Hashable = None

    @staticmethod
    def merged(launches: Iterable[Launch]) -> Launch:
        """Each part from the first that has it. What is set comes before what is promised."""
        ordered = sorted(launches, key=lambda launch: launch.is_promise)
        parts = {}
        for launch in ordered:
            given = {x.name: getattr(launch, x.name) for x in fields(launch)}
            new = {name: value for name, value in given.items() if value and name not in parts}
            if new.keys() - {"is_promise"}:
                parts.update(new)
        return Launch(**parts)


def axes(numbers: Iterable[int]) -> Axes | None:
    """With 1 for those left out. None unless there are one to three, each a possible size."""
    given = tuple(numbers)
    fits = 1 <= len(given) <= 3 and all(0 < number < 1 << ID_WIDTH for number in given)
    return (*given, 1, 1)[:3] if fits else None


@dataclass(eq=False)
class Invocation:
    """An arbitrary one, but for its `thread` and its `block` where those are given.

    Its variables go by name, so two sides with one launch see the same ids.
    """

    launch: Launch
    thread: Axes | None = None
    block: Axes | None = None
    asked: set[tuple[str, int]] = field(default_factory=set)

    def get(self, name: str, axis: int = 0, width: int = ID_WIDTH) -> Term:
        """By the name of its op in the `gpu` dialect."""
        if name == "global_id":
            block, size, thread = (
                self.get(part, axis, width) for part in ("block_id", "block_dim", "thread_id")
            )
            return block * size + thread
        self.asked.add((name, axis))
        return self.peek(name, axis).zext(width)

    def reads(self, *names: str) -> bool:
        return any(name in names for name, _ in self.asked)

    def peek(self, name: str, axis: int = 0) -> Term:
        """As `get`, without counting as read."""
        if name not in ALONG_AXES and self.thread:
            raise Unsupported(MOVED_WORK)
        label = f"{name}.{'xyz'[axis]}"
        size, width = self._size(SIZE_OF.get(name, name), axis)
        if name in _ID_OF:
            # Samples and witnesses favour zero, so a variable that is zero gives a size of one.
            bits = const(size, ID_WIDTH) if size else variable(label, width) ^ 1
        elif given := {"thread_id": self.thread, "block_id": self.block}.get(name):
            bits = const(given[axis], ID_WIDTH)
        elif size:
            bits = _below(label, size)
        else:
            bits = variable(label, width)
        return bits.zext(ID_WIDTH)

    def _size(self, name: str, axis: int) -> tuple[int | None, int]:
        """The size if it is known, and the bits that hold it."""
        launch = self.launch
        known = {"block_dim": launch.size, "grid_dim": launch.count}.get(name)
        if known:
            return known[axis], ID_WIDTH
        if name == "grid_dim" and launch.most:
            return None, launch.most[axis].bit_length()
        return launch.subgroup_size if name == "subgroup_size" else None, ID_WIDTH

    def facts(self, other: Invocation) -> Iterator[Term]:
        """What a device guarantees of the numbers that this side or the other has read."""
        asked = self.asked | other.asked
        for id, axis in sorted({(_ID_OF.get(name, name), axis) for name, axis in asked}):
            if id not in SIZE_OF:
                continue
            size = self.peek(SIZE_OF[id], axis)
            if size.value is None:
                yield self.peek(id, axis).ult(size)
                if id == "block_id" and self.launch.most:
                    yield size.ule(self.launch.most[axis])
            has_size = self.launch.size or asked & {("thread_id", axis), ("block_dim", axis)}
            if id == "block_id" and has_size:
                thread, block, threads, _ = (Exact.unsigned(self.peek(x, axis)) for x in ALONG_AXES)
                yield (block * threads + thread).below(Exact(1 << ID_WIDTH))


def _below(label: str, size: int) -> Term:
    """Any number below a size, in a form whose range is plain."""
    width = (size - 1).bit_length()
    if not width:
        return const(0, ID_WIDTH)
    return variable(label, width) if size == 1 << width else variable(label, width).urem(size)
