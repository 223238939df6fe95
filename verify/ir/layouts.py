"""Where the elements of a memref lie."""

from __future__ import annotations

from dataclasses import field

from verify.ir.affine import AffineMap, Binary, Dim, Expression, is_symbolic
from verify.records import frozen

DYNAMIC = -(2**63)
"""MLIR's mark for a size, stride, offset or position that only a run knows."""


@frozen(slots=True)
class Strided:
    """An index lies at `offset + Σ index * stride`. `map` is how it was written, if as a map."""

    strides: tuple[int, ...]
    offset: int = 0
    map: AffineMap | None = field(default=None, compare=False)

    def __str__(self) -> str:
        if self.map:
            return str(self.map)
        offset = f", offset: {spell_size(self.offset)}" if self.offset else ""
        return f"strided<[{', '.join(spell_size(stride) for stride in self.strides)}]{offset}>"


def spell_size(size: int) -> str:
    return "?" if size == DYNAMIC else str(size)


def times(a: int, b: int) -> int:
    """The product of two numbers that may be `DYNAMIC`."""
    return DYNAMIC if DYNAMIC in (a, b) else a * b


def plus(a: int, b: int) -> int:
    return DYNAMIC if DYNAMIC in (a, b) else a + b


def row_major(shape: tuple[int, ...]) -> tuple[int, ...]:
    strides = [1]
    for size in reversed(shape):
        strides.append(times(strides[-1], size))
    return tuple(reversed(strides[:-1]))


def strided_form(map: AffineMap) -> Strided | None:
    """None unless the map is one sum of scaled dimensions and an offset."""
    if len(map.results) != 1:
        return None
    *strides, offset = [0] * (map.dims + 1)
    pending: list[tuple[Expression, int]] = [(map.results[0], 1)]
    while pending:
        part, scale = pending.pop()
        if isinstance(part, Dim):
            strides[part.position] = plus(strides[part.position], scale)
        elif not isinstance(part, Binary) or is_symbolic(part):
            offset = plus(offset, times(scale, _static(part)))
        elif part.operator == "+":
            pending += [(part.left, scale), (part.right, scale)]
        elif part.operator == "*":
            pair = part.left, part.right
            factor, scaled = pair if is_symbolic(part.left) else reversed(pair)
            pending.append((scaled, times(scale, _static(factor))))
        else:
            return None
    fits = all(DYNAMIC <= number < -DYNAMIC for number in (*strides, offset))
    return Strided(tuple(strides), offset, map) if fits else None


def _static(expression: Expression) -> int:
    return expression if isinstance(expression, int) else DYNAMIC
