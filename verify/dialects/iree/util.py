"""Ops that give their operands back, and tell the compiler something about them."""

import re
from collections.abc import Sequence
from typing import Any

from verify.dialects.iree.forms import Ordinal, on_indices
from verify.dialects.public import (
    ANY_COUNT,
    INDEX,
    PURE,
    Attr,
    Attribute,
    Custom,
    Dialect,
    Form,
    IntType,
    Lanes,
    Machine,
    Opaque,
    Operation,
    Parser,
    Term,
    Type,
    Writer,
    all_of,
    any_of,
    require,
    words,
)

dialect = Dialect(traits=PURE)
op = dialect.op

Row = tuple[tuple[str, int], ...]
"""What one caller passes for one operand: any of `umin`, `umax` and `udiv`."""

_ENTRY = re.compile(r"(\w+)\s*=\s*(-?\d+)")


def _spell(row: Row) -> str:
    return f"<{', '.join(f'{key} = {value}' for key, value in row)}>"


class _Assumptions(Attr):
    """For each operand, its rows."""

    def decode(self, written: Attribute) -> tuple[tuple[Row, ...], ...]:
        def rows(listed: Attribute) -> tuple[Row, ...]:
            items = listed if isinstance(listed, tuple) else (None,)
            bodies = [item.body or "" for item in items if isinstance(item, Opaque)]
            require(len(bodies) == len(items), "needs arrays of assumptions")
            return tuple(tuple((k, int(v)) for k, v in _ENTRY.findall(x)) for x in bodies)

        return tuple(map(rows, written if isinstance(written, tuple) else (written,)))

    def encode(self, value: Any, version: int) -> str:
        lists = (", ".join(f"#util.int.assumption{_spell(row)}" for row in x) for x in value)
        return f"[{', '.join(f'[{each}]' for each in lists)}]"


def _read_assume(p: Parser) -> None:
    def entry() -> tuple[str, int]:
        key = p.word()
        p.expect("=")
        return key, p.integer()

    def row() -> Row:
        return tuple(p.enclosed("<", entry))

    def operand() -> tuple[Row, ...]:
        p.operand()
        return tuple(p.enclosed("[", row)) if p.sees("[") else (row(),)

    p.attributes["assumptions"] = tuple(p.separated(operand))
    p.expect(":")
    p.typed(p.operands)
    p.dictionary()


def _write_assume(w: Writer, op: Operation) -> str:
    pairs = zip(op.operands, op["assumptions"], strict=True)
    operands = ", ".join(f"{w(value)}[{', '.join(map(_spell, rows))}]" for value, rows in pairs)
    return words(operands, ":", w.types(op.operands), w.dictionary("assumptions"))


def _same_types(op: Operation) -> Sequence[Type]:
    return op.operand_types


def _gives_its_operands(op: Operation) -> None:
    require(op.operand_types == tuple(x.type for x in op.results), "must give its operands' types")


def _assume_typing(op: Operation) -> None:
    _gives_its_operands(op)
    require(all(x == INDEX or isinstance(x, IntType) for x in op.operand_types), "needs integers")
    require(len(op["assumptions"]) == len(op.operands), "needs assumptions for each operand")
    counts = {len(rows) for rows in op["assumptions"]} - {1}
    require(len(counts) < 2, "needs as many assumptions for each operand, or one")
    for key, _ in (entry for rows in op["assumptions"] for row in rows for entry in row):
        require(key in ("umin", "umax", "udiv"), f"cannot assume '{key}'")


_ASSUME = Form(
    Custom(_read_assume, _write_assume),
    _assume_typing,
    ANY_COUNT[1:],
    ANY_COUNT,
    (_Assumptions("assumptions"),),
    infer=_same_types,
)


def _holds(value: Term, key: str, number: int) -> Term:
    number %= 1 << 64
    if key == "umin":
        return ~value.ult(number)
    if key == "umax":
        return value.ult(number + 1)
    if number >> value.width:
        return value.eq(0)
    return value.urem(number or 1).eq(0)


@op("util.assume.int", _ASSUME)
def assume(m: Machine, *operands: Lanes) -> list[Lanes]:
    """Each row is one caller's, so some row holds for all operands at once."""
    lanes = [m.use(lane) for [lane] in operands]
    pairs = [(lane, rows) for lane, rows in zip(lanes, m["assumptions"], strict=True) if rows]
    holds = any_of(
        all_of(
            lane.poison | _holds(lane.bits, key, number)
            for lane, rows in pairs
            for key, number in rows[row % len(rows)]
        )
        for row in range(max((len(rows) for _, rows in pairs), default=1))
    )
    m.undefined_if(~holds, "a broken assumption")
    return [(lane,) for lane in lanes]


_BARRIER = Form("$attrs $* : $T*", _gives_its_operands, ANY_COUNT, ANY_COUNT, infer=_same_types)
_WORKLOAD = Form("$0, $ordinal $attrs : $T0", on_indices, 1, 1, (Ordinal("ordinal"),), _same_types)


@op("util.optimization_barrier", _BARRIER)
@op("iree_tensor_ext.dispatch.workload.ordinal", _WORKLOAD)
def unchanged(m: Machine, *operands: Any) -> list[Any]:
    return list(operands)
