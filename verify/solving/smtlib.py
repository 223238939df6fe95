"""A condition as SMT-LIB text. Conditions that differ only in names get the same text.

bitwuzla has no dependable bf16, so a bf16 is written as the f32 of the same value.
"""

from typing import NamedTuple

from verify.ir.types import BF16, F32, FloatType
from verify.terms.floats import result_format
from verify.terms.kernels import infinity_bits, nan_bits
from verify.terms.term import Term, walk

_BIT_VECTOR = {
    **{op: f"bv{op}" for op in ("add", "sub", "mul", "udiv", "urem", "shl", "lshr", "ashr")},
    **{op: f"bv{op}" for op in ("and", "or", "xor", "not")},
    "concat": "concat",
}
_INT_TESTS = {"eq": "=", "ult": "bvult", "slt": "bvslt"}
_FLOAT_TESTS = {"feq": "fp.eq", "flt": "fp.lt", "fsame": "="}
_ROUNDED = {"fadd": "add", "fmul": "mul", "fdiv": "div", "fsqrt": "sqrt", "ffma": "fma"}
_COMPUTED = {*_ROUNDED, "fround", "fapply", "fconvert", "ffrom"}

_BOOL, _BITS = "Bool", "bits"
View = str | FloatType
"""A term is written as a Bool, as bits or as a float, whichever its user needs."""


class Query(NamedTuple):
    """`variables[n]` is called `vn` in the text."""

    text: str
    variables: tuple[Term, ...]


def to_query(condition: Term) -> Query:
    terms = walk([condition])
    writer = _Writer(computes=any(term.op in _COMPUTED for term in terms))
    for term in terms:
        writer.add(term)
    goal = writer.view(condition, _BOOL)
    text = "\n".join([*writer.lines, f"(assert {goal})"])
    return Query(text, tuple(writer.variables))


def _sizes(type: FloatType) -> str:
    type = F32 if type == BF16 else type
    return f" {type.width - type.fraction - 1} {type.fraction + 1}"


def _as_float(bits: str, type: FloatType) -> str:
    padded = f"(concat {bits} #x0000)" if type == BF16 else bits
    return f"((_ to_fp{_sizes(type)}) {padded})"


def _literal(value: int, width: int) -> str:
    return f"(_ bv{value} {width})"


def _magnitude(bits: str, type: FloatType) -> str:
    return f"((_ extract {type.width - 2} 0) {bits})"


def _is_nan(bits: str, type: FloatType) -> str:
    return f"(bvult {_literal(infinity_bits(type), type.width - 1)} {_magnitude(bits, type)})"


def _compare_bits(op: str, a: str, b: str, type: FloatType) -> str:
    nans = f"{_is_nan(a, type)} {_is_nan(b, type)}"
    if op == "fsame":
        return f"(or (= {a} {b}) (and {nans}))"
    zeros = f"(= {_magnitude(a, type)} {_magnitude(b, type)} {_literal(0, type.width - 1)})"
    if op == "feq":
        return f"(and (not (or {nans})) (or (= {a} {b}) {zeros}))"
    negative = f"(bvslt (bvor {a} {b}) {_literal(0, type.width)})"
    return f"(and (not (or {nans} {zeros})) (ite {negative} (bvult {b} {a}) (bvult {a} {b})))"


class _Writer:
    def __init__(self, computes: bool) -> None:
        self.computes = computes  # Floats that are only moved and compared are quicker as bits.
        self.lines: list[str] = []
        self.variables: list[Term] = []
        self.names: dict[tuple[Term, View], str] = {}
        self.functions: set[str] = set()

    def add(self, term: Term) -> None:
        """Write a term in its natural view. Moves of floats wait to see which view is needed."""
        if term.op == "var":
            self.names[term, _BITS] = name = f"v{len(self.variables)}"
            self.lines.append(f"(declare-const {name} (_ BitVec {term.width}))")
            self.variables.append(term)
        elif term.op in _COMPUTED:
            self.view(term, result_format(term))
        elif term.width == 1:
            self.view(term, _BOOL)
        elif term.op not in ("ite", "fneg", "fabs", "fpayload"):
            self.view(term, _BITS)

    def view(self, term: Term, view: View) -> str:
        if (term, view) not in self.names:
            for part in walk([term], lambda part: self._pending(part, view)):
                if (part, view) not in self.names:
                    self._define(part, view)
        return self.names[term, view]

    def _pending(self, term: Term, view: View) -> tuple[Term, ...]:
        """Arguments needed in the same view. Walking them keeps long chains off the stack."""
        moved = term.args[1:] if term.op == "ite" else term.args if term.op == "fneg" else ()
        return tuple(arg for arg in moved if (arg, view) not in self.names)

    def _define(self, term: Term, view: View) -> None:
        if isinstance(view, FloatType):
            sort, text = f"(_ FloatingPoint{_sizes(view)})", self._float(term, view)
        elif view == _BOOL:
            sort, text = _BOOL, self._bool(term)
        else:
            sort, text = f"(_ BitVec {term.width})", self._bits(term)
        self.names[term, view] = name = f"t{len(self.lines)}"
        self.lines.append(f"(define-fun {name} () {sort} {text})")

    def _call(self, function: str, term: Term, view: View) -> str:
        return f"({function} {' '.join([self.view(arg, view) for arg in term.args])})"

    def _ite(self, term: Term, view: View) -> str:
        condition, then, otherwise = term.args
        arms = f"{self.view(then, view)} {self.view(otherwise, view)}"
        return f"(ite {self.view(condition, _BOOL)} {arms})"

    def _bool(self, term: Term) -> str:
        if term.op in ("and", "or", "xor", "not"):
            return self._call(term.op, term, _BOOL)
        if term.op in _INT_TESTS:
            return self._call(_INT_TESTS[term.op], term, _BITS)
        if term.op in _FLOAT_TESTS and self.computes:
            return self._call(_FLOAT_TESTS[term.op], term, term.params[0])
        if term.op in _FLOAT_TESTS:
            a, b = (self.view(arg, _BITS) for arg in term.args)
            return _compare_bits(term.op, a, b, term.params[0])
        return f"(= {self.view(term, _BITS)} #b1)"

    def _bits(self, term: Term) -> str:
        op, width = term.op, term.width
        if term.value is not None:
            return _literal(term.value, width)
        if op == "ite":
            return self._ite(term, _BITS)
        if op in _BIT_VECTOR:
            return self._call(_BIT_VECTOR[op], term, _BITS)
        if op == "extract":
            low = term.params[0]
            return self._call(f"(_ extract {low + width - 1} {low})", term, _BITS)
        if op == "sext":
            return self._call(f"(_ sign_extend {width - term.args[0].width})", term, _BITS)
        if op in _INT_TESTS or op in _FLOAT_TESTS:
            return f"(ite {self.view(term, _BOOL)} #b1 #b0)"
        if op in ("fneg", "fabs"):
            function, mask = ("bvxor", 0) if op == "fneg" else ("bvand", 1)
            sign = _literal((1 << width - 1) - mask, width)
            return f"({function} {self.view(term.args[0], _BITS)} {sign})"
        return self._float_as_bits(term)

    def _float_as_bits(self, term: Term) -> str:
        width = term.width
        type = result_format(term)
        if term.op == "fto":
            size = f"(fp.abs {self.view(term.args[0], type)})"
            limit = f"((_ to_fp_unsigned{_sizes(type)}) RNE {_literal(1 << width, width + 1)})"
            whole = f"((_ fp.to_ubv {width}) RTZ {size})"
            return f"(ite (fp.lt {size} {limit}) {whole} {_literal(0, width)})"
        quiet = _literal(nan_bits(type), width)
        if term.op == "fpayload":
            nan = f"(bvor {self.view(term.args[1], _BITS)} {_literal(infinity_bits(type), width)})"
            nan = f"(ite {_is_nan(nan, type)} {nan} (bvor {nan} {quiet}))"
            value = self.view(term.args[0], _BITS)
            return f"(ite {_is_nan(value, type)} {nan} {value})"
        if type == BF16:
            return self._rounded_to_bf16(term)
        return self._bits_of(self.view(term, type), type)

    def _bits_of(self, value: str, type: FloatType) -> str:
        """SMT-LIB has no function from a float to its bits, so a new constant stands for them."""
        name = f"b{len(self.lines)}"
        self.lines += [
            f"(declare-const {name} (_ BitVec {type.width}))",
            f"(assert (= {_as_float(name, type)} {value}))",
            f"(assert (=> (fp.isNaN {value}) (= {name} {_literal(nan_bits(type), type.width)})))",
        ]
        return name

    def _rounded_to_bf16(self, term: Term) -> str:
        """Through f32. Where rounding twice could go wrong, the first rounding is to odd."""
        if term.op in ("ffma", "ffrom", "fconvert") and term.params[0] != F32:
            down, up, cut = (self._computed(term, BF16, mode) for mode in ("RTN", "RTP", "RTZ"))
            inexact = f"(ite (fp.lt {down} {up}) #x00000001 #x00000000)"
            single = f"(bvor {self._bits_of(cut, F32)} {inexact})"
        else:
            single = self._bits_of(self._computed(term, BF16, "RNE"), F32)
        odd = f"((_ zero_extend 31) ((_ extract 16 16) {single}))"
        return f"((_ extract 31 16) (bvadd {single} #x00007fff {odd}))"

    def _float(self, term: Term, type: FloatType) -> str:
        op = term.op
        if op == "ite":
            return self._ite(term, type)
        if op in (*_COMPUTED, "fneg", "fabs", "fpayload") and result_format(term) == type:
            if op == "fpayload":
                return self.view(term.args[0], type)
            if op in ("fneg", "fabs"):
                return self._call(f"fp.{op[1:]}", term, type)
            if type != BF16:
                return self._computed(term, type, "RNE")
        return _as_float(self.view(term, _BITS), type)

    def _computed(self, term: Term, type: FloatType, mode: str) -> str:
        op = term.op
        if op in _ROUNDED:
            return self._call(f"fp.{_ROUNDED[op]} {mode}", term, type)
        if op == "fround":
            return self._call(f"fp.roundToIntegral {term.params[1]}", term, type)
        if op == "fconvert":
            return self._call(f"(_ to_fp{_sizes(type)}) {mode}", term, term.params[0])
        if op == "ffrom":
            return self._call(f"(_ to_fp_unsigned{_sizes(type)}) {mode}", term, _BITS)
        function, sort = f"{term.params[1]}_{type}", f"(_ FloatingPoint{_sizes(type)})"
        if function not in self.functions:
            self.functions.add(function)
            self.lines.append(f"(declare-fun {function} ({f'{sort} ' * len(term.args)}) {sort})")
        return self._call(function, term, type)
