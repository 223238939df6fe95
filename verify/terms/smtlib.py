"""A condition as SMT-LIB text. Conditions that differ only in names get the same text."""

from dataclasses import dataclass

from verify.ir.types import BF16, FloatType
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


@dataclass(frozen=True)
class Query:
    """`variables[n]` is called `vn` in the text."""

    text: str
    variables: tuple[Term, ...]
    has_bf16: bool


def to_query(condition: Term) -> Query:
    writer = _Writer()
    for term in walk([condition]):
        writer.add(term)
    goal = writer.view(condition, _BOOL)
    text = "\n".join([*writer.lines, f"(assert {goal})"])
    return Query(text, tuple(writer.variables), _sizes(BF16) + ")" in text)


def _sizes(type: FloatType) -> str:
    return f" {type.width - type.fraction - 1} {type.fraction + 1}"


def _literal(value: int, width: int) -> str:
    return f"(_ bv{value} {width})"


def _result_format(term: Term) -> FloatType:
    format: FloatType = term.params[term.op == "fconvert"]
    return format


class _Writer:
    def __init__(self) -> None:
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
            self.view(term, _result_format(term))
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
        if term.op in _FLOAT_TESTS:
            return self._call(_FLOAT_TESTS[term.op], term, term.params[0])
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
        type = _result_format(term)
        if term.op == "fto":
            size = f"(fp.abs {self.view(term.args[0], type)})"
            limit = f"((_ to_fp_unsigned{_sizes(type)}) RNE {_literal(1 << width, width + 1)})"
            whole = f"((_ fp.to_ubv {width}) RTZ {size})"
            return f"(ite (fp.lt {size} {limit}) {whole} {_literal(0, width)})"
        quiet = _literal(nan_bits(type), width)
        if term.op == "fpayload":
            nan = f"(bvor {self.view(term.args[1], _BITS)} {_literal(infinity_bits(type), width)})"
            nan = f"(ite (fp.isNaN ((_ to_fp{_sizes(type)}) {nan})) {nan} (bvor {nan} {quiet}))"
            value = term.args[0]
            return f"(ite (fp.isNaN {self.view(value, type)}) {nan} {self.view(value, _BITS)})"
        # SMT-LIB has no function from a float to its bits, so a new constant stands for them.
        value_name = self.view(term, type)
        name = f"b{len(self.lines)}"
        self.lines += [
            f"(declare-const {name} (_ BitVec {width}))",
            f"(assert (= ((_ to_fp{_sizes(type)}) {name}) {value_name}))",
            f"(assert (=> (fp.isNaN {value_name}) (= {name} {quiet})))",
        ]
        return name

    def _float(self, term: Term, type: FloatType) -> str:
        op = term.op
        if op == "ite":
            return self._ite(term, type)
        if op not in (*_COMPUTED, "fneg", "fabs", "fpayload") or _result_format(term) != type:
            return f"((_ to_fp{_sizes(type)}) {self.view(term, _BITS)})"
        if op == "fpayload":
            return self.view(term.args[0], type)
        if op in ("fneg", "fabs"):
            return self._call(f"fp.{op[1:]}", term, type)
        if op in _ROUNDED:
            return self._call(f"fp.{_ROUNDED[op]} RNE", term, type)
        if op == "fround":
            return self._call(f"fp.roundToIntegral {term.params[1]}", term, type)
        if op == "fconvert":
            return self._call(f"(_ to_fp{_sizes(type)}) RNE", term, term.params[0])
        if op == "ffrom":
            return self._call(f"(_ to_fp_unsigned{_sizes(type)}) RNE", term, _BITS)
        function, sort = f"{term.params[1]}_{type}", f"(_ FloatingPoint{_sizes(type)})"
        if function not in self.functions:
            self.functions.add(function)
            self.lines.append(f"(declare-fun {function} ({f'{sort} ' * len(term.args)}) {sort})")
        return self._call(function, term, type)
