"""Integers that never wrap, as addresses are: polynomials in terms that are read as signed."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from functools import lru_cache, reduce
from math import gcd, prod

from verify.ir.attributes import to_signed
from verify.records import frozen
from verify.terms.term import FALSE, TRUE, Term, const, ite

Monomial = tuple[Term, ...]
Range = tuple[int, int]
Ranges = Mapping[Term, Range]
"""The least and the greatest value of terms of which more is known than their width."""

_DEPTH = 12  # How far into a term its sums and products are followed.
_MAX_PARTS = 32


@frozen(slots=True)
class Exact:
    """`constant` plus each monomial times its coefficient."""

    constant: int = 0
    parts: tuple[tuple[Monomial, int], ...] = ()

    @staticmethod
    def of(value: Exact | Term | int) -> Exact:
        if isinstance(value, Exact):
            return value
        if isinstance(value, int):
            return Exact(value)
        if value.value is not None:
            return Exact(to_signed(value.value, value.width))
        return Exact(0, (((value,), 1),))

    @staticmethod
    def unsigned(term: Term) -> Exact:
        return Exact.of(term.zext(term.width + 1))

    @staticmethod
    def small(term: Term, limit: int) -> Exact | None:
        """The term as a polynomial, if that shows it to be at least 0 and less than a limit."""
        value = _expanded(term, term.width, _DEPTH)
        low, high = value.range()
        return value if low >= 0 and high < min(limit, 1 << term.width - 1) else None

    def __add__(self, other: Exact | Term | int) -> Exact:
        other = Exact.of(other)
        if self.parts and other.parts:
            return _collected([*self._items(), *other._items()])
        return Exact(self.constant + other.constant, self.parts or other.parts)

    def __sub__(self, other: Exact | Term | int) -> Exact:
        return self + Exact.of(other) * -1

    def __mul__(self, other: Exact | Term | int) -> Exact:
        other = Exact.of(other)
        if other.parts:
            pairs = ((a, b) for a in self._items() for b in other._items())
            return _collected((_sorted(x + y), j * k) for (x, j), (y, k) in pairs)
        factor = other.constant
        parts = tuple([(monomial, k * factor) for monomial, k in self.parts if factor])
        return Exact(self.constant * factor, parts)

    def __floordiv__(self, divisor: int) -> Exact:
        """The divisor divides `step`."""
        assert self.step % divisor == 0
        parts = tuple([(monomial, k // divisor) for monomial, k in self.parts])
        return Exact(self.constant // divisor, parts)

    def _items(self) -> list[tuple[Monomial, int]]:
        return [((), self.constant), *self.parts]

    @property
    def step(self) -> int:
        """It differs from its constant by a multiple of this."""
        return gcd(*[k for _, k in self.parts])

    @property
    def alignment(self) -> int:
        return gcd(self.constant, self.step)

    def range(self, known: Ranges | None = None) -> Range:
        low = high = self.constant
        for monomial, k in self.parts:
            ends = [k, k]
            for factor in monomial:
                bounds = known[factor] if known and factor in known else _range(factor)
                ends = [a * b for a in (min(ends), max(ends)) for b in bounds]
            low, high = low + min(ends), high + max(ends)
        return low, high

    def wrapped(self, width: int) -> tuple[Term | None, int, int]:
        """Its low bits as a base, an offset, and a power of two that divides the base.

        Sums and products that are equal as polynomials get one base, however they were computed.
        """
        base, offset, step = _wrapped(self.parts, width)
        return base, (offset + self.constant) % (1 << width), step

    def bits(self, width: int) -> Term:
        if self.constant == 0 and len(self.parts) == 1:
            [(monomial, k)] = self.parts
            if k == 1 and len(monomial) == 1:
                return monomial[0].sext(width)
        base, offset, _ = self.wrapped(width)
        return const(offset, width) if base is None else base + offset

    def below(self, limit: Exact, known: Ranges | None = None) -> Term:
        """Whether it is at least 0, and less than a limit that is never negative."""
        (low, high), (least, most) = self.range(known), limit.range()
        if low >= 0 and high < least:
            return TRUE
        if high < 0 or low >= most:
            return FALSE
        # In so many bits, no value out of range wraps to one in range.
        needed = max(high, most, most - low - 1).bit_length()
        width = max(needed, 32 if needed <= 32 else 64)
        return self.bits(width).ult(limit.bits(width))

    def fits(self, width: int) -> Term:
        """Whether a signed integer of a width holds it."""
        return (self + (1 << width - 1)).below(Exact(1 << width))

    def equals(self, other: Exact | Term | int) -> Term:
        return (self - other).below(Exact(1))

    def where(self, condition: Term, other: Exact) -> Exact:
        if self == other:
            return self
        unit = gcd(self.alignment, other.alignment)
        arms = self // unit, other // unit
        width = max(max(high, ~low) for low, high in map(Exact.range, arms)).bit_length() + 1
        return Exact.of(ite(condition, *(arm.bits(width) for arm in arms))) * unit


def product(factors: Iterable[Exact | Term | int]) -> Exact:
    return reduce(Exact.__mul__, factors, Exact(1))


def twos(number: int) -> int:
    """How often 2 divides it."""
    return (number & -number).bit_length() - 1


def _sorted(factors: Monomial) -> Monomial:
    return tuple(sorted(factors, key=lambda factor: factor.key))


def _collected(items: Iterable[tuple[Monomial, int]]) -> Exact:
    sums: dict[Monomial, int] = {}
    for monomial, k in items:
        sums[monomial] = sums.get(monomial, 0) + k
    constant = sums.pop((), 0)
    parts = [part for part in sums.items() if part[1]]
    return Exact(constant, tuple(sorted(parts, key=lambda part: [x.key for x in part[0]])))


def _range(term: Term) -> Range:
    if term.op == "sext":
        return _range(term.args[0])
    if term.op == "concat" and term.args[0].value == 0:
        return 0, (1 << term.args[1].width) - 1
    return -(1 << term.width - 1), (1 << term.width - 1) - 1


def _multiplied_out(parts: tuple[tuple[Monomial, int], ...], width: int) -> Exact:
    total = Exact()
    for monomial, k in parts:
        if k % (1 << width):
            is_long = len(total.parts) > _MAX_PARTS
            total += (product(monomial) if is_long else _opened(monomial, width - twos(k))) * k
    return total


def _opened(monomial: Monomial, width: int) -> Exact:
    """Its factors stay as they are where they would multiply out to a large polynomial."""
    whole = Exact(1)
    for factor in monomial:
        whole *= _expanded(factor, width, _DEPTH)
        if not _is_small(whole):
            return product(monomial)
    return whole


def _is_small(value: Exact) -> bool:
    return len(value.parts) <= _MAX_PARTS and all(len(x) <= _DEPTH for x, _ in value.parts)


@lru_cache(maxsize=4096)
def _wrapped(parts: tuple[tuple[Monomial, int], ...], width: int) -> tuple[Term | None, int, int]:
    total, modulus = _multiplied_out(parts, width), 1 << width
    if total.parts != parts:  # With a larger coefficient, fewer bits of a factor matter.
        total = _multiplied_out(total.parts, width) + total.constant
    kept = [(monomial, k % modulus) for monomial, k in total.parts if k % modulus]
    terms = [prod((x.sext(width) for x in xs), start=const(1, width)) * k for xs, k in kept]
    base = reduce(Term.__add__, terms) if terms else None
    if base is not None and base.value is not None:
        return None, total.constant + base.value, modulus
    return base, total.constant, gcd(modulus, *(k for _, k in kept))


@lru_cache(maxsize=4096)
def _expanded(term: Term, width: int, depth: int) -> Exact:
    """A polynomial that agrees with the term in its low `width` bits."""
    if not term.args or not depth:
        return Exact.of(term)
    first, last = term.args[0], term.args[-1]
    if term.op == "sext" or (term.op == "concat" and last.width >= width):
        return _expanded(last, width, depth - 1)
    if term.op == "concat" and last.value is not None:
        return _expanded(first, width - last.width, depth - 1) * (1 << last.width) + last.value
    if term.width < width:
        return Exact.of(term)
    if term.op == "extract" and term.params[0] == 0:
        return _expanded(first, width, depth - 1)
    if term.op in ("add", "sub", "mul"):
        a, b = _expanded(first, width, depth - 1), _expanded(last, width, depth - 1)
        whole = a + b if term.op == "add" else a - b if term.op == "sub" else a * b
        if _is_small(whole):
            return whole
    return Exact.of(term)
