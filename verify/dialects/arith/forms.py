"""The flags and forms that `arith`'s ops share."""

from collections.abc import Iterable
from dataclasses import replace

from verify.ir.text.attr_kinds import Flags, Keyword, Switch
from verify.ir.text.syntax import Form
from verify.ir.traits import PURE
from verify.semantics.definition import Dialect

OVERFLOW = Flags(
    "overflow", keys=("overflowFlags",), since=18, cases=("nsw", "nuw"), mnemonic="#arith.overflow"
)
EXACT = Switch("exact", keys=("isExact",), since=22)
NON_NEGATIVE = Switch("nneg", keys=("nonNeg",), since=24)


def new_dialect() -> Dialect:
    return Dialect(renamed=lambda name: [(name.removeprefix("arith."), 13)], traits=PURE)


def comparison(form: Form, cases: Iterable[str]) -> Form:
    attributes = (Keyword("predicate", cases=tuple(cases)), *form.attributes)
    return replace(form, template=f"$predicate, {form.template}", attributes=attributes)
