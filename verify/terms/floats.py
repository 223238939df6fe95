"""IEEE floats over terms, rounded to nearest even."""

from __future__ import annotations

from functools import lru_cache
from math import copysign, inf

from verify.ir.attributes import float_bits
from verify.ir.types import FloatType
from verify.records import cached_property, frozen
from verify.terms.term import Term, const, ite, make, walk


def plain(bits: Term, type: FloatType) -> Term:
    """The same float without the choice of a NaN's payload, which only a look at its bits sees."""
    if bits.op == "fpayload" and bits.params[0] == type:
        return bits.args[0]
    if bits.op not in ("ite", "fneg", "fabs"):
        return bits
    new: dict[Term, Term] = {}
    for term in walk([bits], lambda term: carried(term, type)):
        if moved := carried(term, type):
            args = (*term.args[: -len(moved)], *(new[arg] for arg in moved))
            new[term] = make(term.op, term.width, args, term.params)
        else:
            new[term] = term.args[0] if term.op == "fpayload" and term.params[0] == type else term
    return new[bits]


def carried(term: Term, type: FloatType) -> tuple[Term, ...]:
    """The floats that a term passes on, at most with another sign."""
    if term.op == "ite":
        return term.args[1:]
    return term.args if term.op in ("fneg", "fabs") and term.params[0] == type else ()


def result_format(term: Term) -> FloatType:
    """The format of a float operation's result, or of its operands if it gives no float."""
    format: FloatType = term.params[1 if term.op == "fconvert" else 0]
    return format


@lru_cache(maxsize=1024)
def _constant(value: float, sign: float, type: FloatType) -> Term:
    """`sign` is for the cache, to which the two zeros are equal."""
    return const(float_bits(value, type), type.width)


@frozen(eq=False)
class Float:
    """A `float` operand is a constant of the same type.

    `computed` says that a NaN here has any sign and payload, rather than the bits that were moved.
    """

    bits: Term
    type: FloatType
    computed: bool = False

    @staticmethod
    def of(value: float, type: FloatType) -> Float:
        return Float(_constant(value, copysign(1, value), type), type)

    @staticmethod
    def from_int(value: Term, type: FloatType, *, signed: bool) -> Float:
        if signed:
            size = Float.from_int(abs(value), type, signed=False)
            return (-size).where(value.is_negative, size)
        return Float(make("ffrom", type.width, (value,), (type,)), type)

    @cached_property
    def value(self) -> Term:
        return plain(self.bits, self.type)

    def like(self, other: Float | float) -> Float:
        if not isinstance(other, Float):
            return Float.of(other, self.type)
        assert other.bits.width == self.bits.width, f"formats {self.type} and {other.type}"
        return other

    def _make(self, op: str, width: int, others: tuple[Float | float, ...], *more: object) -> Term:
        args = (self.value, *[self.like(other).value for other in others])
        return make(op, width, args, (self.type, *more))

    def _compute(self, op: str, *others: Float | float) -> Float:
        return Float(self._make(op, self.type.width, others), self.type, computed=True)

    def __add__(self, other: Float | float) -> Float:
        return self._compute("fadd", other)

    def __sub__(self, other: Float | float) -> Float:
        return self + -self.like(other)

    def __mul__(self, other: Float | float) -> Float:
        return self._compute("fmul", other)

    def __truediv__(self, other: Float | float) -> Float:
        return self._compute("fdiv", other)

    def _on_sign(self, op: str) -> Float:
        return Float(
            make(op, self.type.width, (self.bits,), (self.type,)), self.type, self.computed
        )

    def __neg__(self) -> Float:
        return self._on_sign("fneg")

    def __abs__(self) -> Float:
        return self._on_sign("fabs")

    def sqrt(self) -> Float:
        return self._compute("fsqrt")

    def fma(self, factor: Float, addend: Float) -> Float:
        a, b = sorted((self, factor), key=lambda operand: operand.value.key)
        return a._compute("ffma", b, addend)

    def round(self, mode: str) -> Float:
        """To an integral value. `mode` is one of `kernels.ROUNDINGS`."""
        return Float(self._make("fround", self.type.width, (), mode), self.type, computed=True)

    def apply(self, function: str, *others: Float) -> Float:
        """One of `kernels.FUNCTIONS`."""
        bits = self._make("fapply", self.type.width, others, function)
        return Float(bits, self.type, computed=True)

    def convert(self, type: FloatType) -> Float:
        bits = self.value if type == self.type else self._make("fconvert", type.width, (), type)
        return Float(bits, type, computed=True)

    def to_int(self, width: int, *, signed: bool) -> tuple[Term, Term]:
        """The value rounded towards zero, and whether it fits."""
        negative = self.lt(0.0)
        size = self._make("fto", width, ())  # The magnitude, or 0 where it does not fit.
        fits = abs(self).lt(2.0**width if width < 1024 else inf)
        if not signed:
            return size, fits & (~negative | size.eq(0))
        fits &= ~size.is_negative | (negative & size.is_lowest)
        return ite(negative, -size, size), fits

    def where(self, condition: Term, otherwise: Float | float) -> Float:
        other = self.like(otherwise)
        bits = ite(condition, self.bits, other.bits)
        return Float(bits, self.type, self.computed or other.computed)

    def with_payload(self, payload: Term) -> Term:
        """The bits, where a NaN takes its sign and payload from `payload`."""
        return make("fpayload", self.type.width, (self.value, payload), (self.type,))

    def eq(self, other: Float | float) -> Term:
        return self._make("feq", 1, (other,))

    def lt(self, other: Float | float) -> Term:
        return self._make("flt", 1, (other,))

    def gt(self, other: Float | float) -> Term:
        return self.like(other).lt(self)

    def le(self, other: Float | float) -> Term:
        return self.lt(other) | self.eq(other)

    def ge(self, other: Float | float) -> Term:
        return self.like(other).le(self)

    def same(self, other: Float | float) -> Term:
        """Equal as results: the zeros differ, and all NaNs are one."""
        return self._make("fsame", 1, (other,))

    @property
    def is_nan(self) -> Term:
        return ~self.eq(self)

    @property
    def is_infinite(self) -> Term:
        return abs(self).eq(inf)

    @property
    def is_zero(self) -> Term:
        return self.eq(0.0)

    @property
    def sign_bit(self) -> Term:
        """Looks at the bits, so it sees the sign of a NaN."""
        return self.bits.extract(self.type.width - 1, 1)
