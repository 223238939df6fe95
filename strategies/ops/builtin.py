"""Calls, poison and complex numbers."""

from strategies.draft import Draft
from strategies.listing import Operand, listed
from strategies.ops.description import Family, constant, lanes, scalars, undefined
from strategies.types import SCALAR, is_complex

other, complex_numbers = Family("other", ""), Family("complex", "complex.")
FAMILIES = (other, complex_numbers)

other.op("ub.poison", lanes(), starts=True)(undefined)


@other.op("func.call", lanes())
def call(b: Draft, x: Operand) -> Operand:
    """The callee returns one of its two parameters, so a mix-up between them shows."""
    callee = f"@g{len(b.symbols)}"
    signature = f"{callee}(%a: {x.type}, %b: {x.type}) -> {x.type}"
    head = f'spirv.func {signature} "None"' if b.spirv else f"func.func private {signature}"
    end = f"{'spirv.ReturnValue' if b.spirv else 'return'} {b.pick('returned', ('%a', '%b'))}"
    b.symbols[callee] = f"{head} {{\n  {end} : {x.type}\n}}"
    text = f"{callee}({listed(b.operands(x, 2))}) : ({x.type}, {x.type}) -> {x.type}"
    return b.emit(text, x.type)


complex_numbers.op("constant", scalars(is_complex), starts=True)(constant)


@complex_numbers.op("create", scalars(lambda element: element in ("f16", "f32", "f64")))
def create(b: Draft, x: Operand) -> Operand:
    type = SCALAR.of(f"complex<{x.type}>")
    return b.emit(f"{listed(b.operands(x, 2))} : {type}", type)


@complex_numbers.op("re im", scalars(is_complex))
def part(b: Draft, x: Operand) -> Operand:
    return b.emit(f"{x} : {x.type}", SCALAR.of(x.type.element[len("complex<") : -1]))
