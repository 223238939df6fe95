"""Does the target refine the source, and under which assumptions?"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from verify.check import signature
from verify.check.assumptions import ASSUMPTIONS
from verify.check.interpreter import Run, interpret, reachable, suggestion, unmodelled
from verify.check.questions import Compared, compare, questions
from verify.check.search import Counterexample, NoProof, Search
from verify.check.signature import Argument, Link
from verify.check.witness import describe
from verify.dialects.definition import OpDef
from verify.ir.errors import IllTyped, Unsupported
from verify.ir.program import Placed
from verify.ir.syntax import OpTable
from verify.ir.types import BF16, F16, INDEX, Type, nested_types
from verify.terms.prover import OutOfTime, Prover
from verify.terms.term import TRUE, Term, all_of, any_of, walk
from verify.values.lanes import Lane
from verify.values.machine import Machine
from verify.values.ordering import ORDER

_CAPABILITIES = {F16: "Float16", BF16: "BFloat16TypeKHR"}
_SECONDS_TO_DROP_ASSUMPTION = 1.0


@dataclass(frozen=True)
class Options:
    """`index_width` and `spirv` are what the passes say, for where the functions say nothing.

    With `minimal`, a proof is repeated without each assumption, and lists only those it needs.
    """

    assumptions: frozenset[str] = frozenset(ASSUMPTIONS)
    timeout: float = 10.0
    solvers: tuple[str, ...] = ()
    index_width: int | None = None
    spirv: bool = False
    minimal: bool = True


@dataclass(frozen=True)
class Outcome:
    verdict: str
    reason: str = ""
    assumptions: tuple[str, ...] = ()
    witness: dict[str, Any] = field(default_factory=dict)
    unsupported: tuple[str, ...] = ()


def refines(source: Placed, target: Placed, table: OpTable[OpDef], options: Options) -> Outcome:
    """Decide two well-typed functions."""
    try:
        if missing := unmodelled(source) or unmodelled(target):
            named = ", ".join(name + suggestion(name, table) for name in missing)
            return Outcome("unsupported", f"no model for {named}", unsupported=tuple(missing))
        return _Pair(source, target, table, options).decide()
    except IllTyped as broken:
        return Outcome("invalid", str(broken))
    except (Unsupported, RecursionError) as failure:
        name = str(failure) if isinstance(failure, Unsupported) else "so long a chain of ops"
        return Outcome("unsupported", f"no model for {name}", unsupported=(name,))


@dataclass(frozen=True)
class _Reading:
    """One way to read the pair. The assumptions here are taken up only when a proof needs them."""

    assumed: frozenset[str]
    extension: str = "any"
    widened: frozenset[Type] = frozenset()
    index_fits: bool = False


@dataclass(frozen=True)
class _Runs:
    source: Run
    target: Run
    arguments: list[Argument]
    results: list[Compared]
    given: list[Term]


class _Pair:
    def __init__(self, source: Placed, target: Placed, table: OpTable[OpDef], options: Options):
        self.source, self.target, self.table, self.options = source, target, table, options
        ours, theirs = ([x.type for x in side.function.arguments] for side in (source, target))
        self.argument_links = signature.link(ours, theirs, "arguments")
        outputs = source.function.result_types, target.function.result_types
        self.result_links = signature.link(*outputs, "results")
        self.index_width = self._index_width()
        self.has_narrow_arguments = False

    def _index_width(self) -> int:
        functions = [*reachable(self.source), *reachable(self.target)]
        casts = map(signature.index_width_in_casts, reversed(functions))
        spirv = self.options.spirv or any(op.dialect == "spirv" for f in functions for op in f.body)
        return (
            signature.index_width_in(self.argument_links + self.result_links)
            or next(filter(None, casts), None)
            or self.options.index_width
            or (32 if spirv else 64)
        )

    @cached_property
    def source_types(self) -> set[Type]:
        types = {
            value.type
            for function in reachable(self.source)
            for value in (*function.arguments, *(x for op in function.body for x in op.results))
        }
        return {part for type in types for part in nested_types(type)}

    def decide(self) -> Outcome:
        if not self.result_links:
            return Outcome("vacuous", "the function returns nothing, so nothing is compared")
        prover = Prover(self.options.timeout, self.options.solvers)
        outcome = self._under(self.options.assumptions, prover)
        if outcome.verdict == "proved" and self.options.minimal:
            for name in outcome.assumptions:
                seconds = min(prover.time_left, _SECONDS_TO_DROP_ASSUMPTION)
                fewer = frozenset(outcome.assumptions) - {name}
                without = self._under(fewer, Prover(seconds, prover.names), witness=False)
                outcome = without if without.verdict == "proved" else outcome
        return outcome

    def _under(self, assumed: frozenset[str], prover: Prover, witness: bool = True) -> Outcome:
        """A proof in any reading is a proof. A refutation must hold in all of them."""
        outcomes = []
        for reading in self._readings(assumed):
            outcomes.append(self._attempt(reading, prover, witness))
            if outcomes[-1].verdict in ("proved", "vacuous"):
                return outcomes[-1]
        tested = [outcome for outcome in outcomes if outcome.verdict == "tested"]
        shown = [each for each in outcomes if each.witness.get("extension") != "zero"]
        return tested[0] if tested else shown[-1]

    def _readings(self, assumed: frozenset[str]) -> Iterator[_Reading]:
        yield _Reading(assumed)
        env = self.target.target_env or self.source.target_env
        widened: frozenset[Type] = frozenset(
            type
            for type, capability in _CAPABILITIES.items()
            if env and type in self.source_types and not re.search(rf"\b{capability}\b", env)
            if "excess-precision" in assumed
        )
        fits = "index-fits" in assumed and self.index_width == 32 and INDEX in self.source_types
        if widened or fits:
            yield _Reading(assumed, "any", widened, fits)
        if "clean-arguments" in assumed and self.has_narrow_arguments:
            yield _Reading(assumed, "sign", widened, fits)
            yield _Reading(assumed, "zero", widened, fits)

    def _attempt(self, reading: _Reading, prover: Prover, witness: bool) -> Outcome:
        runs = self._run(reading, open_choices=False)
        guessed = bool(runs.source.machine.choices)
        found = self._search(runs, prover, any_difference=guessed)
        if guessed and found is not None:
            runs = self._run(reading, open_choices=True)
            found = self._search(runs, prover, any_difference=False)
        used = runs.source.machine.consulted | runs.target.machine.consulted
        used |= {"excess-precision"} if reading.widened else set()
        used |= {"index-fits"} if reading.index_fits else set()
        assumptions = tuple(name for name in ASSUMPTIONS if name in used)
        if isinstance(found, Counterexample):
            if not witness:
                return Outcome("refuted")
            shown = describe(
                found, runs.source, runs.target, runs.arguments, runs.results, self.table
            )
            return Outcome("refuted", shown["summary"], assumptions, shown)
        reason = found.reason if isinstance(found, NoProof) else _unearned_licence(runs)
        try:
            if runs.given and prover.find(all_of(runs.given)) is None:
                reason = (
                    "the source has undefined behaviour, or breaks an assumption, on every input"
                )
                return Outcome("vacuous", reason, assumptions)
        except OutOfTime:
            reason = reason or "no input was found on which the source is defined"
        return Outcome("tested" if reason else "proved", reason, assumptions)

    def _search(
        self, runs: _Runs, prover: Prover, any_difference: bool
    ) -> Counterexample | NoProof | None:
        source, target = runs.source.machine, runs.target.machine
        asked = list(questions(target, runs.results))
        if not asked:
            return None
        licences = (*source.licences.items(), *target.licences.items())
        return Search(
            runs.given,
            source.choices if source.open_choices else {},
            list(target.choices),
            {term for term, freedoms in licences if freedoms != ORDER},
            any_of(source.doubts + target.doubts),
            prover,
            any_difference,
        ).run(asked)

    def _run(self, reading: _Reading, *, open_choices: bool) -> _Runs:
        right = Machine(self.index_width, reading.assumed, extension=reading.extension)
        left = Machine(self.index_width, reading.assumed, reading.widened, reading.extension, right)
        left.open_choices = open_choices
        arguments = [
            Argument(f"arg{number}", value.type, left)
            for number, value in enumerate(self.source.function.arguments)
        ]
        same = list(signature.identity_links([argument.type for argument in arguments]))
        target = self._interpret(self.target, right, arguments, self.argument_links)
        source = self._interpret(self.source, left, arguments, same)
        results = compare(source, target, self.result_links)
        self.has_narrow_arguments |= right.narrow_arguments
        given = [~event.condition for event in left.undefined_behaviour]
        if reading.index_fits:
            wide = Machine(64, reading.assumed, reading.widened, reading.extension, right)
            given += _agreement(source, self._interpret(self.source, wide, arguments, same))
        given = [condition for condition in dict.fromkeys(given) if condition is not TRUE]
        return _Runs(source, target, arguments, results, given)

    def _interpret(
        self, placed: Placed, m: Machine, arguments: list[Argument], links: list[Link]
    ) -> Run:
        m.op = placed.function.body[-1]
        pairs = zip(arguments, links, strict=True)
        values = [value for argument, link in pairs for value in argument.given(m, link)]
        return interpret(placed, values, m, self.table)


def _agreement(narrow: Run, wide: Run) -> Iterator[Term]:
    """That each op on or to an index gives the same with 32 and with 64 bits."""
    yield from (~event.condition for event in wide.machine.undefined_behaviour)
    for op in narrow.function.body:
        if any(INDEX in nested_types(value.type) for value in op.operands + op.results):
            for result in op.results:
                ours, theirs = narrow.values[result], wide.values[result]
                floats = any(hasattr(part, "fraction") for part in nested_types(result.type))
                if isinstance(ours, tuple) and not floats:
                    for a, b in zip(ours, theirs, strict=True):
                        if isinstance(a, Lane):
                            yield a.poison | b.poison | a.bits.sext(b.bits.width).eq(b.bits)


def _unearned_licence(runs: _Runs) -> str:
    """A target that may round in more ways than the source is never proved."""
    source, target = runs.source.machine.licences, runs.target.machine.licences
    extra = {term: freedoms - source.get(term, frozenset()) for term, freedoms in target.items()}
    if not any(extra.values()):
        return ""
    roots = (term for result in runs.results for lane in result.target for term in lane[:2])
    freedoms = {name for term in walk(roots) for name in extra.get(term, ())}
    return f"the target is free in '{min(freedoms)}' where the source is not" if freedoms else ""
