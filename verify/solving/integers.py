"""A condition in integer arithmetic, where products and quotients of indices need no circuits.

A term becomes an integer that has its bits, with bounds. Sums and products keep that, so an
integer is wrapped only where it is compared, divided or extended, or has grown huge. An operation
with no such form becomes a free integer. So "unsat" is a proof, but a model must be replayed.
"""

from typing import NamedTuple

from verify.solving.smtlib import Query
from verify.terms.numpy_backend import Assignment
from verify.terms.term import Term, walk

_NONLINEAR = ("mul", "udiv", "urem")
_ARITHMETIC = (*_NONLINEAR, "add", "sub", "not", "ite", "extract", "concat", "sext")
_LOGIC = ("and", "or", "xor", "not")
_COMPARISONS = ("eq", "ult", "slt")
_LEAST_WIDTH = 17  # Below it, circuits are small.
_MOST_WIDTHS = 8  # Bounds with more bits are wrapped, as each square doubles them.


class Integer(NamedTuple):
    text: str
    low: int
    high: int


def is_index_arithmetic(condition: Term) -> bool:
    """Whether it has wide products or quotients, of operands that integers can express."""
    costly = (x for x in walk([condition], _operands) if x.op in _NONLINEAR)
    return any(term.width >= _LEAST_WIDTH for term in costly)


def to_integer_query(condition: Term) -> Query:
    writer = _IntegerWriter()
    terms = walk([condition], _operands)
    signed = {arg for term in terms if term.op in ("slt", "sext") for arg in term.args}
    for term in terms:
        writer.add(term)
        if term in signed:  # What follows then needs no more wraps than its own.
            writer.integers[term] = writer.value(term, signed=True)
    text = "\n".join([*writer.lines, f"(assert {writer.truths[condition]})"])
    return Query(text, tuple(writer.variables))


def inputs_of(model: Assignment) -> Assignment:
    """The bits of the variables, from a model of an integer query."""
    inputs = {}
    for term, bits in model.items():
        variable, flipped = term.args or (term, term.like(0))
        inputs[variable] = bits ^ (flipped.value or 0)
    return inputs


def _is_input(term: Term) -> bool:
    """A variable with some bits flipped takes any value too, so it is solved for as it is."""
    is_flipped = term.op == "xor" and term.args[1].value is not None
    return (term.args[0] if is_flipped else term).op == "var"


def _operands(term: Term) -> tuple[Term, ...]:
    """None, for a term that is left free."""
    is_logic = term.width == 1 and term.op in (*_LOGIC, *_COMPARISONS)
    return term.args if is_logic or term.op in _ARITHMETIC else ()


def _number(value: int) -> str:
    return str(value) if value >= 0 else f"(- {-value})"


def _constant(value: int) -> Integer:
    return Integer(_number(value), value, value)


def _sum(a: Integer, b: Integer) -> Integer:
    return Integer(f"(+ {a.text} {b.text})", a.low + b.low, a.high + b.high)


def _product(a: Integer, b: Integer) -> Integer:
    ends = [x * y for x in (a.low, a.high) for y in (b.low, b.high)]
    return Integer(f"(* {a.text} {b.text})", min(ends), max(ends))


def _either(condition: str, a: Integer, b: Integer) -> Integer:
    return Integer(f"(ite {condition} {a.text} {b.text})", min(a.low, b.low), max(a.high, b.high))


class _IntegerWriter:
    def __init__(self) -> None:
        self.lines: list[str] = []
        self.variables: list[Term] = []
        self.integers: dict[Term, Integer] = {}
        self.truths: dict[Term, str] = {}
        self._wrapped: dict[tuple[Term, bool], Integer] = {}

    def add(self, term: Term) -> None:
        if term.width == 1 and term.args and term.op in (*_LOGIC, *_COMPARISONS):
            self.truths[term] = truth = self._define("Bool", self._truth(term))
            self.integers[term] = _either(truth, _constant(1), _constant(0))
            return
        self.integers[term] = integer = self._named(self._integer(term))
        if max(-integer.low, integer.high).bit_length() > _MOST_WIDTHS * max(term.width, 64):
            self.integers[term] = self.value(term, signed=True)
        if term.width == 1:
            self.truths[term] = f"(= 1 {self.value(term, signed=False).text})"

    def _define(self, sort: str, text: str) -> str:
        name = f"t{len(self.lines)}"
        self.lines.append(f"(define-fun {name} () {sort} {text})")
        return name

    def _named(self, value: Integer) -> Integer:
        if value.low == value.high:
            return _constant(value.low)
        return value._replace(text=self._define("Int", value.text))

    def _free(self, low: int, high: int, name: str = "") -> Integer:
        name = name or f"t{len(self.lines)}"
        self.lines.append(f"(declare-const {name} Int)")
        self.lines.append(f"(assert (<= {_number(low)} {name} {_number(high)}))")
        return Integer(name, low, high)

    def value(self, term: Term, *, signed: bool) -> Integer:
        """What the bits mean, as a signed or an unsigned number."""
        if (term, signed) not in self._wrapped:
            size = 1 << term.width
            least = -size // 2 if signed else 0
            self._wrapped[term, signed] = self._within(self.integers[term], least, size)
        return self._wrapped[term, signed]

    def _within(self, value: Integer, least: int, size: int) -> Integer:
        first, last = (value.low - least) // size, (value.high - least) // size
        if first == last:
            return self._named(_sum(value, _constant(-first * size))) if first else value
        if last == first + 1:
            below = f"(< {value.text} {_number(least + last * size)})"
            text = _either(below, *(_sum(value, _constant(-n * size)) for n in (first, last))).text
        else:
            text = _sum(value, _product(self._free(first, last), _constant(-size))).text
            self.lines.append(f"(assert (<= {_number(least)} {text} {_number(least + size - 1)}))")
        return self._named(Integer(text, least, least + size - 1))

    def _truth(self, term: Term) -> str:
        if term.op in _LOGIC:
            return f"({term.op} {' '.join(self.truths[arg] for arg in term.args)})"
        a, b = (self.value(arg, signed=term.op != "ult").text for arg in term.args)
        return f"({'=' if term.op == 'eq' else '<'} {a} {b})"

    def _integer(self, term: Term) -> Integer:
        half = 1 << term.width - 1
        if term.value is not None:
            return _constant(term.value - 2 * half if term.value >= half > 1 else term.value)
        if _is_input(term):
            self.variables.append(term)
            return self._free(-half, half - 1, f"v{len(self.variables) - 1}")
        if not _operands(term):
            return self._free(-half, half - 1)
        a, b = self.integers[term.args[0]], self.integers[term.args[-1]]
        match term.op:
            case "add":
                return _sum(a, b)
            case "sub":
                return _sum(a, _product(b, _constant(-1)))
            case "not":
                return _sum(_constant(-1), _product(a, _constant(-1)))
            case "mul":
                return _product(a, b)
            case "ite":
                return _either(self.truths[term.args[0]], self.integers[term.args[1]], b)
            case "sext":
                return self.value(term.args[0], signed=True)
            case "concat":
                bottom = self.value(term.args[1], signed=False)
                return _sum(_product(a, _constant(1 << term.args[1].width)), bottom)
            case "extract":
                low = term.params[0]
                text = f"(div {a.text} {1 << low})" if low else a.text
                return Integer(text, a.low >> low, a.high >> low)
        return self._division(term)

    def _division(self, term: Term) -> Integer:
        """By zero, the quotient is all ones and the remainder is the dividend."""
        a, b = (self.value(arg, signed=False) for arg in term.args)
        if term.op == "udiv":
            result = Integer(f"(div {a.text} {b.text})", 0, a.high // max(b.low, 1))
        else:
            result = Integer(f"(mod {a.text} {b.text})", 0, min(a.high, max(b.high - 1, 0)))
        by_zero = _constant(-1) if term.op == "udiv" else a
        return result if b.low else _either(f"(= {b.text} 0)", by_zero, result)
