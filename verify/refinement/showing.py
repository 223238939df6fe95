"""Lanes and ops as a witness spells them."""

from collections.abc import Iterable, Sequence

from verify.ir.attributes import float_value, spell_scalar, to_signed
from verify.ir.errors import Unspellable
from verify.ir.program import Operation
from verify.ir.text.printer import Printer
from verify.ir.text.syntax import OpTable
from verify.ir.types import I1, FloatType, IntType, Type
from verify.semantics.definition import OpDef
from verify.semantics.interpreter import Run
from verify.semantics.lanes import Lane
from verify.terms.numpy_backend import Assignment, values_at

MAX_SHOWN = 256


def show(bits: int, width: int, type: Type) -> dict[str, str]:
    """A scalar as a signed or float value, and as hex."""
    if isinstance(type, FloatType):
        text = spell_scalar(bits, type)
        text = repr(float_value(bits, type)) if text.startswith("0x") else text
    else:
        unsigned = type == I1 or (isinstance(type, IntType) and type.signedness == "u")
        text = spell_scalar(bits, type) if unsigned else str(to_signed(bits, width))
    return {"value": text, "hex": f"0x{bits:0{-(-width // 4)}x}"}


def show_lanes(
    lanes: Sequence[Lane], types: Iterable[Type], inputs: Assignment
) -> list[dict[str, str]]:
    values = iter(values_at([term for lane in lanes for term in (lane.bits, lane.poison)], inputs))
    shown = []
    for lane, type, bits, poison in zip(lanes, types, values, values, strict=False):
        special = "poison" if poison else "undefined" if lane.undefined else ""
        shown.append({"value": special} if special else show(bits, lane.bits.width, type))
    return shown


def spell_op(op: Operation | None, run: Run, table: OpTable[OpDef]) -> str:
    if op is None:
        return ""
    printer = Printer(table)
    printer.name_values(next(x.function for x in (run, *run.calls) if op in x.function.walk()))
    try:
        return printer.operation(op)
    except Unspellable:
        return op.name
