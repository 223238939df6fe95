"""How an op is defined."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import field, replace
from functools import partial
from typing import Any, TypeVar

from verify.ir.program import Placed
from verify.ir.text.syntax import NEWEST, OLDEST, Form, OpSyntax, OpTable, Spelling
from verify.ir.traits import KEEPS_ELEMENTS_APART, NO_TRAITS, Traits
from verify.records import dataclass, frozen
from verify.semantics import scalars
from verify.semantics.launch import Launch
from verify.semantics.machine import Machine

Meaning = Callable[..., Any]
"""Takes the machine and the operands' values. Gives the result's value, or a list of them."""

T = TypeVar("T")
F = TypeVar("F", bound=Meaning)
Names = Iterable[tuple[str, int]]
Describe = Callable[[Placed], Launch | None]


@frozen(kw_only=True)
class OpDef(OpSyntax):
    meaning: Meaning


def _eras(
    newest: T, older: Iterable[tuple[T, int]], since: int, until: int
) -> list[tuple[T, int, int]]:
    entries = [(newest, until), *older]
    starts = [last + 1 for _, last in entries[1:]] + [since]
    return [(text, start, last) for (text, last), start in zip(entries, starts, strict=True)]


def _with_traits(name: str, form: Form, traits: Traits) -> Form:
    if not isinstance(form, Form):
        raise TypeError(f"{name} needs a Form, not {form!r}")
    return replace(form, traits=form.traits | traits)


def lifted(rule: scalars.Rule, m: Machine, *operands: Any) -> Any:
    return scalars.elementwise(m, rule, *operands)


def rule_of(meaning: Meaning) -> scalars.Rule | None:
    """The scalar rule of an elementwise op."""
    return meaning.args[0] if isinstance(meaning, partial) and meaning.func is lifted else None


@dataclass
class Dialect:
    """The ops of one file. `renamed` gives the older names that follow from a rule."""

    renamed: Callable[[str], Names] = lambda name: ()
    traits: Traits = NO_TRAITS  # Of each op, besides those of its form.
    ops: list[OpDef] = field(default_factory=list)
    hints: tuple[str, ...] = ()  # Attributes that only steer a compiler, on any op.
    launches: list[Describe] = field(default_factory=list)

    def launch(self, describe: Describe) -> Describe:
        """Register what says how a function is launched, or gives None if it knows of no launch."""
        self.launches.append(describe)
        return describe

    def op(
        self,
        name: str,
        form: Form,
        *,
        since: int = OLDEST,
        until: int = NEWEST,
        was: Names | None = None,
        also: Iterable[Spelling] = (),
    ) -> Callable[[F], F]:
        """Define an op by its meaning on whole values.

        `was` holds earlier names, newest first, each with the last version that used it. `also`
        holds irregular spellings, which the printer tries first.
        """
        form = _with_traits(name, form, self.traits)
        names = _eras(name, self.renamed(name) if was is None else was, since, until)
        spellings = (
            *also,
            *(
                Spelling(written, template, max(first, start), min(last, end))
                for written, first, last in names
                for template, start, end in _eras(form.template, form.older, since, until)
                if max(first, start) <= min(last, end)
            ),
        )

        def define(meaning: F) -> F:
            self.ops.append(OpDef(name=name, spellings=spellings, meaning=meaning, **vars(form)))
            return meaning

        return define

    def elementwise(self, name: str, form: Form, **versions: Any) -> Callable[[F], F]:
        """Define an op by its scalar rule; see `scalars`."""

        def define(rule: F) -> F:
            lifting = _with_traits(name, form, KEEPS_ELEMENTS_APART)
            self.op(name, lifting, **versions)(partial(lifted, rule))
            return rule

        return define


def table_of(dialects: Sequence[Dialect]) -> OpTable[OpDef]:
    return replace(
        OpTable.of(op for dialect in dialects for op in dialect.ops),
        hints=frozenset(name for dialect in dialects for name in dialect.hints),
        launches=tuple(each for dialect in dialects for each in dialect.launches),
    )
