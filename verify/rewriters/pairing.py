"""Which function of an output is the target of which source.

An output may hold a function twice: a conversion leaves the `gpu.module` beside the
`spirv.module` that it made. The SPIR-V copy is then the target. Any other doubt is an error.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from enum import IntEnum
from itertools import groupby
from typing import NamedTuple

from verify.ir.errors import ReadError
from verify.ir.program import Placed
from verify.ir.text.reader import read
from verify.rewriters.program import Program

_CONVERTED = "__spv__"  # What the conversion of a gpu.module puts before its name.


class Rank(IntEnum):
    """A copy's claim to be the target. A malformed one must not pass unseen."""

    PLAIN = 0
    HOLDS_SPIRV = 1
    SPIRV = 2
    MALFORMED = 3


class Copy(NamedTuple):
    """One function, as far as pairing looks at it."""

    name: str
    scope: tuple[str, ...]
    rank: Rank

    @staticmethod
    def at(name: str, modules: Iterable[str], rank: Rank) -> "Copy":
        names = (module.removeprefix(_CONVERTED) for module in modules if module)
        return Copy(name, tuple(each for each, _ in groupby(names)), rank)

    @staticmethod
    def of(placed: Placed) -> "Copy":
        function = placed.function
        if function.error:
            rank = Rank.MALFORMED
        elif function.kind == "spirv.func":
            rank = Rank.SPIRV
        else:
            rank = Rank(any(op.dialect == "spirv" for op in function.walk()))
        return Copy.at(function.name, (module.name for module in placed.modules), rank)


class Pairing(NamedTuple):
    """By number: each source's target, the sources with too many, and targets without a source."""

    targets: dict[int, int]
    doubtful: set[int]
    added: set[int]


def pair_up(sources: Sequence[Copy], targets: Sequence[Copy]) -> Pairing:
    """By name within modules of the same names, then by name alone, and else in order."""
    pairing = Pairing({}, set(), set(range(len(targets))))
    named = _grouped(enumerate(copy.name for copy in targets))
    for name, ours in _grouped(enumerate(copy.name for copy in sources)).items():
        scopes = _by_scope(ours, named.get(name, []), sources, targets)
        for some, candidates in (x for both in scopes for x in _by_kind(*both, sources, targets)):
            chosen = _best(candidates, len(some), targets)
            pairing.added.difference_update(candidates)
            if len(chosen) > len(some):
                pairing.doubtful.update(some)
            else:
                pairing.targets.update(zip(some, chosen, strict=False))
    return pairing


def pair_functions(sources: Sequence[Placed], targets: Sequence[Placed]) -> Pairing:
    if len(sources) == len(targets) == 1 and sources[0].function.name == targets[0].function.name:
        return Pairing({0: 0}, set(), set())
    return pair_up([*map(Copy.of, sources)], [*map(Copy.of, targets)])


def _grouped(keys: Iterable[tuple[int, object]]) -> dict[object, list[int]]:
    groups = defaultdict(list)
    for number, key in keys:
        groups[key].append(number)
    return groups


def _by_scope(
    ours: list[int], theirs: list[int], sources: Sequence[Copy], targets: Sequence[Copy]
) -> list[tuple[list[int], list[int]]]:
    """Sources of one name, in groups, each with the targets that may be theirs."""
    scopes = _grouped((n, sources[n].scope) for n in ours)
    if len(scopes) == 1:
        return [(ours, theirs)]
    homes = _grouped((n, targets[n].scope) for n in theirs)
    groups = [(some, homes[scope]) for scope, some in scopes.items() if scope in homes]
    if moved := [n for n in ours if sources[n].scope not in homes]:
        groups.append((moved, [n for n in theirs if targets[n].scope not in scopes]))
    return groups


def _best(candidates: list[int], count: int, targets: Sequence[Copy]) -> list[int]:
    """The `count` of the highest rank, in order; more if there is a tie."""
    ranks = sorted((targets[n].rank for n in candidates), reverse=True)[:count]
    return [n for n in candidates if targets[n].rank >= ranks[-1]]


def _by_kind(
    ours: list[int], theirs: list[int], sources: Sequence[Copy], targets: Sequence[Copy]
) -> list[tuple[list[int], list[int]]]:
    """Where the sources hold both copies already, each keeps to its own kind."""
    before = _grouped((n, sources[n].rank == Rank.SPIRV) for n in ours)
    after = _grouped((n, targets[n].rank == Rank.SPIRV) for n in theirs)
    if len(before) == 1 or len(before[True]) != len(after[True]):
        return [(ours, theirs)]
    return [(some, after[kind]) for kind, some in before.items()]


class Doubt(Exception):
    """An output in which the target cannot be told."""


def too_many(name: str) -> str:
    return f"@{name} stands more than once in the output, and no one copy is the SPIR-V one"


def target_in(output: Iterable[Placed], source: Placed) -> Placed | None:
    """Among the functions that a rewriter made of the source's outermost module. Raises `Doubt`."""
    targets = [placed for placed in output if not placed.function.is_external]
    name = source.function.name
    if len(targets) == 1:
        return targets[0] if targets[0].function.name == name else None
    others = (p for p in source.modules[0].functions() if p.function is not source.function)
    sources = [source, *(placed for placed in others if not placed.function.is_external)]
    pairing = pair_functions(sources, targets)
    if 0 in pairing.doubtful:
        raise Doubt(too_many(name))
    target = targets[pairing.targets[0]] if 0 in pairing.targets else None
    if target and Copy.of(target).rank == Rank.PLAIN:
        called = target.with_callees()
        for added in (targets[number].function for number in sorted(pairing.added)):
            if added.kind == "spirv.func" and added not in called:
                raise Doubt(f"the output keeps @{name}, and adds the spirv.func @{added.name}")
    return target


def read_target(text: str, source: Program) -> Placed | None:
    """The target in the text that a finding holds, if that is readable."""
    try:
        return target_in(read(text, source.table).functions(), source.placed)
    except (ReadError, Doubt):
        return None
