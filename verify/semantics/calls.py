"""Long chains of calls. Each function of one is checked, and each would run all the rest again.

So the results of a deep call are kept where they are all that it gave: it computed on integers
alone, and met no undefined behaviour, poison, choice or assumption.
"""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from verify.ir.program import Function
from verify.ir.types import IndexType, IntType, VectorType
from verify.semantics.machine import Machine

_DEEP = 16  # Functions. Into fewer, a witness can always be traced.
_MAX_KEPT = 4096
_ON_OPERANDS_ALONE = ("arith", "index", "func", "spirv")


class _Kept(NamedTuple):
    results: list[Any]
    functions: frozenset[Function]  # In another module, the same names may mean others.


_kept: dict[tuple[Any, ...], _Kept] = {}


class DeepCalls:
    """Those of one run."""

    def __init__(self, m: Machine) -> None:
        self.m = m
        self._reached: dict[str, frozenset[Function]] = {}  # By the functions that are plain.

    def results(
        self, function: Function, arguments: Sequence[Any], run: Callable[[], list[Any]]
    ) -> list[Any]:
        m, named = self.m, self.m.placed.modules[-1].function_named
        if len(named) < _DEEP or not _is_plain(function):
            return run()
        key = function, m.setup, m.is_source, *arguments
        kept = _kept.get(key)
        if kept and all(named.get(each.name) is each for each in kept.functions):
            self._reached[function.name] = kept.functions
            return list(kept.results)
        before, results = _traces(m), run()
        if all(name in self._reached for name in function.callees):
            reached = frozenset([function]).union(*map(self._reached.__getitem__, function.callees))
            self._reached[function.name] = reached
            if len(reached) >= _DEEP and _traces(m) == before and not m.record.consulted:
                if len(_kept) >= _MAX_KEPT:
                    _kept.clear()
                _kept[key] = _Kept(list(results), reached)
        return results


def _traces(m: Machine) -> tuple[int, ...]:
    return len(m.record.undefined_behaviour), len(m.record.origins), m.choices.count


def _is_plain(function: Function) -> bool:
    scalars = (type.element if isinstance(type, VectorType) else type for type in function.types)
    return all(isinstance(scalar, IntType | IndexType) for scalar in scalars) and all(
        op.dialect in _ON_OPERANDS_ALONE and not (op.regions or op.successors or op.references)
        for op in function.walk()
    )
