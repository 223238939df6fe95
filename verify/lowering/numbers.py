"""Arithmetic on indices, worked out here as far as they are known."""

from verify.ir.attributes import to_signed
from verify.ir.program import Value
from verify.ir.types import I32
from verify.lowering.builder import Builder

Number = int | Value


def known(emit: Builder, number: Number) -> Number:
    """The number itself where the value is a constant."""
    bits = number if isinstance(number, int) else emit.constants.get(number)
    return number if bits is None else to_signed(bits % (1 << I32.width), I32.width)


def as_value(emit: Builder, number: Number) -> Value:
    return emit.constant(I32, number) if isinstance(number, int) else number


def add(emit: Builder, a: Number, b: Number) -> Number:
    if isinstance(a, int) and isinstance(b, int):
        return a + b
    return b if a == 0 else a if b == 0 else emit.op("IAdd", a, b)


def multiply(emit: Builder, a: Number, b: Number) -> Number:
    if isinstance(a, int) and isinstance(b, int):
        return a * b
    if 0 in (a, b):
        return 0
    return b if a == 1 else a if b == 1 else emit.op("IMul", a, b)


def scaled(emit: Builder, value: Number, scale: Number, offset: Number) -> Number:
    """`value * scale + offset`"""
    return add(emit, multiply(emit, value, scale), offset)


def divided(emit: Builder, number: Number, divisor: int) -> tuple[Number, Number]:
    """The quotient and the remainder of a number that is not negative."""
    if divisor == 1:
        return number, 0
    if isinstance(number := known(emit, number), int):
        return divmod(number, divisor)
    return emit.op("UDiv", number, divisor), emit.op("UMod", number, divisor)
