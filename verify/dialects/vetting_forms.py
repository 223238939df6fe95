"""What can be wrong with the template of a user's op."""

import re

from verify.ir.text.attr_kinds import Mixed
from verify.ir.text.syntax import Custom, Form, Spelling

_DIRECTIVE = re.compile(r"T?\d+|T?\*|R[R*]?|attrs|[FB^]")


def template_fault(form: Form, spelling: Spelling) -> str | None:
    if isinstance(spelling.template, Custom):
        return None
    if not isinstance(spelling.template, str):
        return f"its template must be a string, GENERIC or a Custom, not {spelling.template!r}"
    checks = (_unknown, _operands, _results, _rest)
    fault = next(filter(None, (check(form, spelling.inline) for check in checks)), None)
    return fault and f"its template '{spelling.template}' {fault}"


def _counts(allowed: int | range) -> range:
    return range(allowed, allowed + 1) if isinstance(allowed, int) else allowed


def _unknown(form: Form, directives: tuple[str, ...]) -> str | None:
    declared = {attr.name for attr in form.attributes}
    for name in directives:
        if name not in declared and not _DIRECTIVE.fullmatch(name):
            return f"has ${name}, which is neither a directive nor a declared attribute"
    return None


def _operands(form: Form, directives: tuple[str, ...]) -> str | None:
    numbers, counts = sorted(int(x) for x in directives if x.isdigit()), _counts(form.operands)
    if numbers != list(range(len(numbers))):
        return "must have each of its operands once, counted from $0"
    if len(numbers) > counts.start:
        return f"has ${numbers[-1]}, but the op may have only {counts.start} operands"
    takes_more = "*" in directives or any(isinstance(attr, Mixed) for attr in form.attributes)
    if len(numbers) < counts.stop - 1 and not takes_more:
        return f"lacks the operand ${len(numbers)}"
    typed = (int(x[1:]) for x in directives if re.fullmatch(r"T\d+", x))
    return next((f"has $T{n}, but no such operand" for n in typed if n >= counts.start), None)


def _results(form: Form, directives: tuple[str, ...]) -> str | None:
    count = directives.count("R") + 2 * directives.count("RR")
    if "R*" in directives or "F" in directives or (form.infer and not count):
        return None
    if _counts(form.results) != range(count, count + 1):
        return (
            f"has {count} result types, but the op has {form.results}: use $R for each, or `infer`"
        )
    return None


def _rest(form: Form, directives: tuple[str, ...]) -> str | None:
    if directives.count("B") not in _counts(form.regions):
        return f"must have a $B for each of {form.regions} regions"
    if directives.count("^") not in _counts(form.successors):
        return f"must have a $^ for each of {form.successors} successors"
    lost = [attr.name for attr in form.attributes if attr.name not in directives]
    return f"lacks ${lost[0]} or $attrs" if lost and "attrs" not in directives else None
