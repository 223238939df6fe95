"""Shrinking against a compiler, where each question costs a process: ask many things at once.

Hypothesis's shrinker asks one question at a time, so a campaign shrinks the recorded choices
here. Under `@given` it shrinks the draws itself.
"""

from collections.abc import Callable, Iterable, Iterator
from functools import cache
from itertools import combinations, islice, product
from typing import Any, NamedTuple

from strategies.chains import Case, Chain, Recipe, Step
from strategies.choices import Unfit
from strategies.scope import Scope, has_type
from strategies.types import ELEMENTS, SHAPES, Shape, Type, is_plain, parse

Failing = Callable[[list[Case]], list[bool]]
Edit = Callable[[Recipe], Recipe]

_MAX_PAIRS = 1500
_KINDS = (
    "scalar",
    "vector",
    "tensor",
    "array",
    "struct",
    "pointer",
    "storage",
    "scalable",
    "memref",
)


class Candidate(NamedTuple):
    size: tuple[Any, ...]
    case: Case
    chain: Chain


@cache
def _scope(version: int) -> Scope:
    return Scope(version=version)


def _bulk(type: Type) -> int:
    """One-lane, 0-D and dynamic shapes are special cases, so they weigh more than two lanes."""
    if type.kind == "scalar":
        return 0
    odd = sum(size < 2 for size in type.dims) if type.dims else 3
    inner = (0 if is_plain(type.element) else 4) + 40 * (type.layout.strides is not None)
    return 2 * type.lanes + 3 * odd + 2 * type.rank + 3 * _KINDS.index(type.kind) + inner


def _oddness(element: str) -> int:
    return ELEMENTS.index(element) if element in ELEMENTS else len(ELEMENTS)


def _build(recipe: Recipe) -> Candidate | None:
    chain = recipe.blank_chain(_scope(recipe.version))
    try:
        for step in recipe.steps:
            chain.replay(step)
        case, program = chain.case(recipe.environments), chain.program()
    except Unfit:
        return None
    elements = {type.element for type in program.types if type.element != "index"}
    size = (
        len(case.ops),
        len(program.ops),
        len(recipe.steps),
        # Emulation is a cause of its own, so a failure keeps it only when it needs it.
        not all(has_type(recipe.environment, parse(element)) for element in elements),
        sum(map(_oddness, elements)),
        max(map(_bulk, program.types)),
        sum(map(_bulk, set(program.types))),
        sum(_rank(c.value, c.options) for made in chain.choices for c in made),
        sum(_oddness(type.element) for type in program.types),
        recipe.environments.index(recipe.environment),
        case.text,
    )
    return Candidate(size, case, chain)


def _rank(value: Any, options: Iterable[Any]) -> int:
    return list(dict.fromkeys(options)).index(value)


def _shortened(best: Candidate) -> Iterator[Recipe]:
    """Every subsequence of the steps. After a gap, an op takes an argument or an earlier result."""
    recipe = best.case.recipe
    steps = recipe.steps
    for number in range(len(steps)):
        for inner in best.chain.within(number):
            outer = steps[number]._replace(chained=True)
            yield recipe._replace(steps=(inner,))
            yield recipe._replace(steps=(inner, outer, *steps[number + 1 :]))
            yield recipe._replace(steps=(*steps[:number], inner._replace(chained=True)))
    for kept in range(1, 2 ** len(steps) - 1):
        numbers = [n for n in range(len(steps)) if kept >> n & 1]
        yield recipe._replace(steps=tuple(steps[n] for n in numbers))
        first = steps[numbers[0]]._replace(type=steps[0].type, chained=False)
        yield recipe._replace(steps=(first, *(steps[n] for n in numbers[1:])))
        cut = (steps[n]._replace(chained=steps[n].chained and n - 1 in numbers) for n in numbers)
        yield recipe._replace(steps=tuple(cut))


def _each_step(change: Callable[[int, Step], Step]) -> Edit:
    return lambda recipe: recipe._replace(
        steps=tuple(change(number, step) for number, step in enumerate(recipe.steps))
    )


def _answer(number: int, label: str, occurrence: int, value: Any) -> Edit:
    def change(at: int, step: Step) -> Step:
        places = [n for n, answer in enumerate(step.answers) if answer[0] == label]
        if at != number or occurrence >= len(places):
            return step
        place = places[occurrence]
        return step._replace(
            answers=(*step.answers[:place], (label, value), *step.answers[place + 1 :])
        )

    return _each_step(change)


def _substitute(old: str | Shape, new: Any) -> Edit:
    """Another element or shape, wherever the program has this one."""

    def change(at: int, step: Step) -> Step:
        type = step.type.of(new) if step.type.element == old else step.type
        answers = tuple((label, new if value == old else value) for label, value in step.answers)
        return step._replace(
            type=new.of(type.element) if type.shape == old else type, answers=answers
        )

    return _each_step(change)


def _moved_to(environment: str) -> Edit:
    return lambda recipe: recipe._replace(environment=environment)


def _smaller_shapes(shape: Shape) -> Iterator[Shape]:
    dims = shape.dims
    if shape.kind in ("memref", "scalable"):
        yield from (other for other in SHAPES if other.kind == shape.kind)
        return
    for axis, size in enumerate(dims):
        yield shape._replace(dims=dims[:axis] + dims[axis + 1 :])
        for less in range(1, max(size, 3)):
            yield shape._replace(dims=(*dims[:axis], less, *dims[axis + 1 :]))
    yield from (other for other in SHAPES if _bulk(other.of("i1")) <= 13)


def _edits(best: Candidate) -> Iterator[list[Edit]]:
    """For each thing that can change, its alternatives."""
    recipe = best.case.recipe
    yield [_moved_to(environment) for environment in recipe.environments]
    starts = [step.type for step in recipe.steps if not step.chained]
    for old in dict.fromkeys(type.element for type in starts):
        # An index is converted to another type, so it is no plainer than any.
        yield [_substitute(old, new) for new in ELEMENTS[: _oddness(old)] if new != "index"]
    for shape in dict.fromkeys(type.shape for type in starts):
        yield [_substitute(shape, new) for new in dict.fromkeys(_smaller_shapes(shape))]
    for number, made in enumerate(best.chain.choices):
        labels: list[str] = []
        for label, value, options in made:
            others = [option for option in dict.fromkeys(options) if option != value]
            yield [_answer(number, label, labels.count(label), other) for other in others]
            labels.append(label)


class _Search:
    def __init__(self, best: Candidate, failing: Failing, calls: int, batch: int) -> None:
        self.best, self._failing = best, failing
        self.verdicts = {best.case.text: True}
        self.calls_left, self._batch = calls, batch

    def smaller(self, recipe: Recipe) -> Candidate | None:
        candidate = _build(recipe)
        if candidate and candidate.size < self.best.size:
            return candidate if self.verdicts.get(candidate.case.text, True) else None
        return None

    def ask(self, candidates: Iterable[Candidate | None]) -> bool:
        """Move to the smallest that fails. Says whether anything was learned."""
        listed = [candidate for candidate in candidates if candidate]
        unknown = {c.case.text: c.case for c in listed if c.case.text not in self.verdicts}
        batch = list(unknown.values())[: self._batch]
        if batch and self.calls_left > 0:
            self.calls_left -= 1
            self.verdicts.update(zip((c.text for c in batch), self._failing(batch), strict=True))
        failed = [c for c in listed if self.verdicts.get(c.case.text)]
        self.best = min([self.best, *failed], key=lambda candidate: candidate.size)
        return bool(failed) or (bool(batch) and self.calls_left > 0)

    def pairs(self) -> list[Candidate]:
        """Two changes at once, such as a shorter vector and a shorter slice of it."""
        recipe = self.best.case.recipe
        groups = [edits[:5] for edits in _edits(self.best)]
        pairs = (pair for two in combinations(groups, 2) for pair in product(*two))
        changed = (
            self.smaller(second(first(recipe))) for first, second in islice(pairs, _MAX_PAIRS)
        )
        return sorted(filter(None, changed), key=lambda candidate: candidate.size)

    def simplify(self) -> None:
        promising: list[Edit] = []
        while True:
            recipe = merged = self.best.case.recipe
            candidates = [self.smaller(shorter) for shorter in _shortened(self.best)]
            # Edits that each kept the failure alone will mostly keep it together.
            for edit in promising:
                if candidate := self.smaller(edit(merged)):
                    candidates.append(candidate)
                    merged = candidate.case.recipe
            groups = [
                sorted(
                    ((c, edit) for edit in edits if (c := self.smaller(edit(recipe)))),
                    key=lambda pair: pair[0].size,
                )
                for edits in _edits(self.best)
            ]
            ranked = [(rank, pair[0]) for group in groups for rank, pair in enumerate(group)]
            candidates += [candidate for _, candidate in sorted(ranked, key=lambda pair: pair[0])]
            if not self.ask(candidates):
                return
            kept = ([e for c, e in group if self.verdicts.get(c.case.text)] for group in groups)
            same_steps = len(self.best.case.recipe.steps) == len(recipe.steps)
            promising = [edits[0] for edits in kept if edits and same_steps]


def shrink(case: Case, failing: Failing, calls: int = 15, batch: int = 120) -> Case:
    """The smallest program found that still fails, in so many calls of so many programs."""
    start = _build(case.recipe)
    if start is None or start.case.text != case.text:
        return case
    search = _Search(start, failing, calls, batch)
    search.ask(map(search.smaller, _shortened(start)))
    search.simplify()
    while search.calls_left:
        stuck = search.best
        search.ask(search.pairs())
        if search.best is stuck:
            break
        search.simplify()
    return search.best.case
