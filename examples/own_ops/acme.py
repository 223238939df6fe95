"""Four ops of a team's own: `lanewise check source.mlir target.mlir --dialect acme.py`."""

from verify import (
    INDEX,
    PURE,
    Count,
    Dialect,
    Form,
    MemRefType,
    Switch,
    VectorType,
    combine,
    index_in,
    is_integer,
    poison_if,
    require,
    same_type,
)

values = Dialect(traits=PURE)
buffers = Dialect()


@values.elementwise("acme.average", same_type(2, is_integer))
def average(m, a, b):
    wide = a.width + 1
    return (a.zext(wide) + b.zext(wide)).extract(1, a.width)


def reverse_typing(op):
    require(isinstance(op.type, VectorType), "needs a vector")
    require(op.operand_types == (op.type,), "must keep its operand's type")


@values.op("acme.reverse", Form("$0 $attrs : $R", reverse_typing, operands=1))
def reverse(m, lanes):
    return lanes[::-1]


SCALE = Form(
    "$0 by $shift $exact $attrs : $R",
    same_type(1, is_integer).typing,
    operands=1,
    attributes=(Count("shift"), Switch("exact")),
)


@values.elementwise("acme.scale", SCALE)
def scale(m, x):
    require(0 <= m["shift"] < x.width, "shifts by too much")
    scaled = x.ashr(m["shift"])
    return poison_if((scaled << m["shift"]).ne(x), scaled) if m["exact"] else scaled


def add_to_typing(op):
    value, buffer, index = op.operand_types
    require(isinstance(buffer, MemRefType) and len(buffer.shape) == 1, "needs a memref of rank 1")
    require(value == buffer.element and index == INDEX, "needs an element and an index")
    require(is_integer(value), "adds only integers")


@buffers.op("acme.add_to", Form("$0, $1[$2] $attrs : $T1", add_to_typing, operands=3, results=0))
def add_to(m, value, buffer, position):
    index = index_in(m, [position])
    [old], [added] = buffer.load(m, index), value
    total = combine(m, lambda m, a, b: a + b, buffer.element, old, added)
    buffer.store(m, index, (total,))
