"""The `gpu` dialect: a kernel's ids and sizes. What needs other invocations has no model."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

from verify.dialects.forms import require_same
from verify.ir.attributes import Attribute, Constant, Opaque
from verify.ir.errors import require
from verify.ir.program import Operation, Placed
from verify.ir.text.attr_kinds import Keyword, integer_of
from verify.ir.text.read_attributes import AttributeReader
from verify.ir.text.syntax import Attr, Form
from verify.ir.traits import KERNEL
from verify.ir.types import INDEX
from verify.records import frozen
from verify.semantics.definition import Dialect
from verify.semantics.kernels import launch_id, workgroup_loop
from verify.semantics.lanes import Lanes
from verify.semantics.launch import Axes, Launch, axes
from verify.semantics.machine import Machine

dialect = Dialect(traits=KERNEL)
op = dialect.op

_LARGEST_SUBGROUP = 128  # What the ops say that they may count on, without a bound of their own.


@frozen
class UpperBound(Attr):
    """`upper_bound 64`"""

    name: str = "upper_bound"
    default: Any = None

    def decode(self, written: Attribute) -> int:
        return integer_of(written, self.name) % (1 << 64)

    def encode(self, value: Any, version: int) -> str:
        return f"{value} : index"

    def read(self, reader: AttributeReader, take_operand: Callable[[], None]) -> int | None:
        return reader.integer() if reader.accept_word(self.name) else None

    def write(self, value: Any, version: int, operands: Iterator[str]) -> str:
        return "" if value is None else f"{self.name} {value}"


class _Dimension(Keyword):
    def decode(self, written: Attribute) -> str:
        if isinstance(written, Opaque):  # Version 14 quotes it.
            written = replace(written, body=(written.body or "").strip('"'))
        return super().decode(written)

    def encode(self, value: Any, version: int) -> str:
        return f"#gpu.dim<{value}>" if version >= 24 else f"#gpu<dim {value}>"


def _typing(op: Operation) -> None:
    require_same(INDEX, op.type)
    require(op["upper_bound"] != 0, "needs an upper bound above 0")


_BOUND = UpperBound(since=19)
_BARE = Form("$upper_bound $attrs", _typing, 0, attributes=(_BOUND,), infer=lambda op: [INDEX])
_TYPED = replace(_BARE, template="$upper_bound $attrs : $R")
_ALONG_AN_AXIS = replace(
    _BARE,
    template="$dimension $upper_bound $attrs",
    attributes=(_Dimension("dimension", cases=("x", "y", "z")), _BOUND),
)


def _along_an_axis(name: str, m: Machine) -> Lanes:
    return launch_id(m, name, "xyz".index(m["dimension"]), m["upper_bound"])


for _name in ("thread_id", "block_id", "block_dim", "grid_dim"):
    op(f"gpu.{_name}", _ALONG_AN_AXIS, since=14)(partial(_along_an_axis, _name))
op("gpu.global_id", _ALONG_AN_AXIS, since=15)(partial(_along_an_axis, "global_id"))


@op("gpu.lane_id", _BARE, since=15)
@op("gpu.subgroup_size", _TYPED)
def within_a_subgroup(m: Machine) -> Lanes:
    implied = _LARGEST_SUBGROUP if m.is_source else None
    return launch_id(m, m.op.name.removeprefix("gpu."), 0, m["upper_bound"] or implied)


@op("gpu.subgroup_id", _TYPED)
@op("gpu.num_subgroups", _TYPED)
def among_subgroups(m: Machine) -> Lanes:
    return launch_id(m, m.op.name.removeprefix("gpu."), 0, m["upper_bound"])


def sizes_in(written: Attribute | None) -> Axes | None:
    """`array<i32: 4, 2, 1>`, or the same as an array or as dense elements."""
    if isinstance(written, Constant):
        return axes(written.all_lanes())
    if isinstance(written, tuple):
        return axes(x.lanes[0] if isinstance(x, Constant) else 0 for x in written)
    return None


@dialect.launch
def known_sizes(placed: Placed) -> Launch | None:
    attributes = placed.function.attributes
    if not attributes:
        return None
    size, count = (
        sizes_in(attributes.get(name) or attributes.get(f"gpu.{name}"))
        for name in ("known_block_size", "known_grid_size")
    )
    return Launch(size, count, is_promise=True) if size or count else None


@dialect.launch
def kernel(placed: Placed) -> Launch | None:
    if "gpu.kernel" not in placed.function.attributes:
        return None
    return workgroup_loop(placed, "#gpu.block")
