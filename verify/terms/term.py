"""Terms. Equal terms are one object, so `is` compares them. A condition is a term of one bit."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache, partial, reduce
from operator import attrgetter
from typing import Any
from weakref import ref
from zlib import crc32

import numpy as np

from verify.ir.types import FloatType
from verify.terms import kernels

COMMUTATIVE = frozenset({"add", "mul", "and", "or", "xor", "eq", "fadd", "fmul", "feq", "fsame"})


class Term:
    """A bit-vector. `/` and `>>` are left out, so that the sign is always spelled.

    An `int` operand is a constant of the same width. `key` depends on structure alone. Its high
    half ignores which lane a variable is, so sorting by it treats all lanes alike.
    """

    __slots__ = ("__weakref__", "args", "inputs", "key", "op", "params", "value", "width")
    op: str
    width: int
    args: tuple[Term, ...]
    params: tuple[Any, ...]
    value: int | None  # The bits of a constant.
    key: int
    inputs: int  # A Bloom filter of its variables, choices aside.

    def __repr__(self) -> str:
        if not self.args:
            return f"{self.params[0]}:{self.width}"
        return f"({self.op}:{self.width} …)"

    def __bool__(self) -> bool:
        raise TypeError("a term has no truth value: use `is`, or `ite`")

    def like(self, other: Term | int) -> Term:
        if isinstance(other, int):
            return const(other, self.width)
        assert other.width == self.width, f"widths {self.width} and {other.width}"
        return other

    def _binary(self, op: str, other: Term | int) -> Term:
        if type(other) is not Term or other.width != self.width:
            other = self.like(other)
        return make(op, self.width, (self, other))

    def __add__(self, other: Term | int) -> Term:
        return self._binary("add", other)

    def __sub__(self, other: Term | int) -> Term:
        return self._binary("sub", other)

    def __mul__(self, other: Term | int) -> Term:
        return self._binary("mul", other)

    def __and__(self, other: Term | int) -> Term:
        return self if other is TRUE and self.width == 1 else self._binary("and", other)

    def __or__(self, other: Term | int) -> Term:
        return self if other is FALSE and self.width == 1 else self._binary("or", other)

    def __xor__(self, other: Term | int) -> Term:
        return self._binary("xor", other)

    def __lshift__(self, other: Term | int) -> Term:
        return self._binary("shl", other)

    def __invert__(self) -> Term:
        return make("not", self.width, (self,))

    def __neg__(self) -> Term:
        return self.like(0) - self

    def __abs__(self) -> Term:
        """Wraps: the lowest value is its own magnitude."""
        return ite(self.is_negative, -self, self)

    def lshr(self, other: Term | int) -> Term:
        return self._binary("lshr", other)

    def ashr(self, other: Term | int) -> Term:
        return self._binary("ashr", other)

    def udiv(self, other: Term | int) -> Term:
        return self._binary("udiv", other)

    def urem(self, other: Term | int) -> Term:
        return self._binary("urem", other)

    # Signed division is built on unsigned, so that lowerings through magnitudes share its terms.
    def sdiv(self, other: Term) -> Term:
        quotient = abs(self).udiv(abs(other))
        return ite(self.is_negative ^ other.is_negative, -quotient, quotient)

    def srem(self, other: Term) -> Term:
        remainder = abs(self).urem(abs(other))
        return ite(self.is_negative, -remainder, remainder)

    def eq(self, other: Term | int) -> Term:
        return make("eq", 1, (self, self.like(other)))

    def ne(self, other: Term | int) -> Term:
        return ~self.eq(other)

    def ult(self, other: Term | int) -> Term:
        if isinstance(other, int) and other >> self.width > 0:
            return TRUE
        return make("ult", 1, (self, self.like(other)))

    def slt(self, other: Term | int) -> Term:
        return make("slt", 1, (self, self.like(other)))

    def ugt(self, other: Term | int) -> Term:
        return self.like(other).ult(self)

    def sgt(self, other: Term | int) -> Term:
        return self.like(other).slt(self)

    def ule(self, other: Term | int) -> Term:
        return ~self.ugt(other)

    def sle(self, other: Term | int) -> Term:
        return ~self.sgt(other)

    def uge(self, other: Term | int) -> Term:
        return ~self.ult(other)

    def sge(self, other: Term | int) -> Term:
        return ~self.slt(other)

    @property
    def is_negative(self) -> Term:
        return self.slt(0)

    @property
    def is_lowest(self) -> Term:
        return self.eq(1 << self.width - 1)

    def extract(self, low: int, width: int) -> Term:
        assert 0 <= low <= self.width - width
        return make("extract", width, (self,), (low,))

    def zext(self, width: int) -> Term:
        """To any width: a narrower one truncates."""
        if width <= self.width:
            return self.extract(0, width)
        return concat(const(0, width - self.width), self)

    def sext(self, width: int) -> Term:
        """To any width: a narrower one truncates."""
        return self.extract(0, width) if width <= self.width else make("sext", width, (self,))


_TERMS: dict[tuple[Any, ...], ref[Term]] = {}  # A WeakValueDictionary takes thrice as long.
_forget = _TERMS.pop

_HALF = 64
_LOW_HALF = (1 << _HALF) - 1
INPUT_BITS = 127


@lru_cache(maxsize=4096)
def _label(op: str, params: tuple[Any, ...]) -> int:
    return crc32(repr((op, params)).encode())


def _describe_variable(term: Term) -> None:
    """Up to its first dot or colon, a name says which family the variable belongs to."""
    name, format, is_input = term.params
    label = _label("var", (name, format))
    shape = _label("var", (name.partition(".")[0].partition(":")[0],))
    term.key = shape << _HALF | hash((label, term.width)) & _LOW_HALF
    term.inputs = 1 << label % INPUT_BITS if is_input else 0


def _intern(op: str, width: int, args: tuple[Term, ...], params: tuple[Any, ...]) -> Term:
    # A live term keeps its arguments alive.
    identity: tuple[Any, ...]
    if len(args) == 2:
        identity = op, width, params, id(args[0]), id(args[1])
    else:
        identity = op, width, params, *map(id, args)
    known = _TERMS.get(identity)
    term = None if known is None else known()
    if term is None:
        term = Term()
        _TERMS[identity] = ref(term, partial(_forget, identity))
        term.op, term.width, term.args, term.params = op, width, args, params
        term.value = params[0] if op == "const" else None
        if op == "var":
            _describe_variable(term)
            return term
        shape = exact = _label(op, params)
        inputs = 0
        for arg in args:
            shape, exact = hash((shape, arg.key >> _HALF)), hash((exact, arg.key))
            inputs |= arg.inputs
        term.inputs = inputs
        term.key = shape << _HALF | hash((exact, width)) & _LOW_HALF
    return term


@lru_cache(maxsize=4096)
def const(value: int, width: int) -> Term:
    return _intern("const", width, (), (value & (1 << width) - 1,))


@lru_cache(maxsize=4096)
def variable(name: str, width: int, format: FloatType | None = None) -> Term:
    """An input. `format` only guides sampling."""
    return _intern("var", width, (), (name, format, True))


@lru_cache(maxsize=4096)
def unknown(name: str, width: int, format: FloatType | None = None) -> Term:
    """A variable that is no input: a choice, or one that stands in for a term."""
    return _intern("var", width, (), (name, format, False))


TRUE, FALSE = const(1, 1), const(0, 1)


def ite(condition: Term, then: Term, otherwise: Term | int) -> Term:
    assert condition.width == 1
    return make("ite", then.width, (condition, then, then.like(otherwise)))


def concat(high: Term, low: Term) -> Term:
    return make("concat", high.width + low.width, (high, low))


def any_of(conditions: Iterable[Term]) -> Term:
    return reduce(Term.__or__, (c for c in conditions if c is not FALSE), FALSE)


def all_of(conditions: Iterable[Term]) -> Term:
    return reduce(Term.__and__, (c for c in conditions if c is not TRUE), TRUE)


def is_inexact(term: Term) -> bool:
    """Whether it is a function that numpy and a compiler may round differently."""
    return term.op == "fapply" and term.params[1] not in kernels.EXACT_FUNCTIONS


Rewrite = Callable[[str, int, tuple[Term, ...], tuple[Any, ...]], Term | None]
_REWRITES: list[Rewrite] = []


def simplify_with(rewrite: Rewrite) -> None:
    """The rules build terms themselves, so they are handed to `make` when the package loads."""
    _REWRITES[:] = [rewrite]
    make.cache_clear()


@lru_cache(maxsize=4096)  # Both sides, and one function after another, build much the same.
def make(op: str, width: int, args: tuple[Term, ...], params: tuple[Any, ...] = ()) -> Term:
    """A term, simplified. In a commutative one a constant comes last."""
    if op in COMMUTATIVE:
        a, b = args
        if a.key > b.key if (a.value is None) == (b.value is None) else b.value is None:
            args = (b, a)
    for arg in args:
        if arg.value is None:
            simpler = _REWRITES[0](op, width, args, params)
            return _intern(op, width, args, params) if simpler is None else simpler
    if op == "fapply" and params[1] not in kernels.EXACT_FUNCTIONS:
        return _intern(op, width, args, params)
    return _fold(op, width, args, params)


def _fold(op: str, width: int, args: tuple[Term, ...], params: tuple[Any, ...]) -> Term:
    columns = [kernels.column(arg.value, arg.width) for arg in args]
    with np.errstate(all="ignore"):
        return const(int(kernels.compute(op, width, params, args[0].width, columns)[0]), width)


def walk(
    roots: Iterable[Term], children: Callable[[Term], Sequence[Term]] = attrgetter("args")
) -> list[Term]:
    """Every term under the roots, once, children first."""
    order: list[Term] = []
    seen: set[Term] = set()
    path: list[Term] = []
    pending = [iter(roots)]
    while pending:
        for term in pending[-1]:
            if term not in seen:
                seen.add(term)
                if below := children(term):
                    path.append(term)
                    pending.append(iter(below))
                    break
                order.append(term)
        else:
            pending.pop()
            if path:
                order.append(path.pop())
    return order


def variables(*roots: Term) -> list[Term]:
    return [term for term in walk(roots) if term.op == "var"]


def substitute(root: Term, replacements: Mapping[Term, Term]) -> Term:
    new = dict(replacements)
    for term in walk([root], lambda term: () if term in replacements else term.args):
        if term not in new and any(arg in new for arg in term.args):
            args = tuple(new.get(arg, arg) for arg in term.args)
            new[term] = make(term.op, term.width, args, term.params)
    return new.get(root, root)
