"""The ops of scalable vectors. `fixed_length` makes a function for each other `vscale`.

The meanings here are those at a `vscale` of 1, which is how a function runs as it stands.
"""

from verify.dialects.forms import require_same
from verify.dialects.vector.forms import FLAT, vector
from verify.ir.errors import require
from verify.ir.program import Operation
from verify.ir.text.attr_kinds import Count
from verify.ir.text.syntax import Form
from verify.ir.traits import PURE
from verify.ir.types import INDEX, Type, lane_count
from verify.semantics.definition import Dialect
from verify.semantics.lanes import Lane, Lanes
from verify.semantics.machine import Machine

dialect = Dialect(traits=PURE)
op = dialect.op

_VSCALE = Form("$attrs", lambda op: require_same(INDEX, op.type), 0, infer=lambda op: [INDEX])


@op("vector.vscale", _VSCALE, since=14)
def vscale(m: Machine) -> Lanes:
    return (Lane(m.index(1)),)


def _require_part(op: Operation, part: Type, whole: Type) -> None:
    part, whole = vector(part, FLAT), vector(whole, FLAT)
    require(whole.scalable, f"needs a scalable vector, not {whole}")
    require_same(part.element, whole.element)
    fits = op["pos"] >= 0 and op["pos"] % part.shape[0] == 0
    require(fits, "needs a position that is a multiple of the part's length")


def _extract_typing(op: Operation) -> None:
    _require_part(op, op.type, op.operands[0].type)


def _insert_typing(op: Operation) -> None:
    _require_part(op, *op.operand_types)
    require_same(op.operands[1].type, op.type)


_POSITION = (Count("pos"),)


@op(
    "vector.scalable.extract",
    Form("$0[$pos] $attrs : $R from $T0", _extract_typing, 1, 1, _POSITION),
    since=16,
)
def extract(m: Machine, source: Lanes) -> Lanes:
    """A part that does not fit gives poison, as in LLVM."""
    end = m["pos"] + lane_count(m.op.type)
    return source[m["pos"] : end] if end <= len(source) else m.poison(m.op.type)


@op(
    "vector.scalable.insert",
    Form("$0, $1[$pos] $attrs : $T0 into $R", _insert_typing, 2, 1, _POSITION),
    since=16,
)
def insert(m: Machine, part: Lanes, dest: Lanes) -> Lanes:
    end = m["pos"] + len(part)
    return dest[: m["pos"]] + part + dest[end:] if end <= len(dest) else m.poison(m.op.type)
