"""Small functions that exercise each op, cut out of the programs that the strategies generate."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, zip_longest
from pathlib import Path

from oracles.comparison import Trial
from strategies.generation import OPS, generate
from verify.dialects.vector.fixed_length import at_vscale
from verify.ir.errors import Unsupported
from verify.ir.program import Operation, Placed, Value
from verify.ir.text.reader import read
from verify.ir.text.syntax import OpTable
from verify.ir.types import INDEX, FloatType, IntType, VectorType, nested_types
from verify.semantics.definition import OpDef
from verify.tools.excerpts import function_of
from verify.tools.jobs import lanes_of

_WITHIN = {
    "affine.yield": "affine.for",
    "linalg.yield": "linalg.generic",
    "memref.alloca_scope.return": "memref.alloca_scope",
    "memref.atomic_yield": "memref.generic_atomic_rmw",
    "scf.condition": "scf.while",
    "scf.yield": "scf.if",
    "spirv.mlir.merge": "spirv.mlir.selection",
}
"""Terminators, which are tried in the programs of an op that has them."""


def trials(table: OpTable[OpDef], names: Iterable[str], seed: int, count: int) -> list[Trial]:
    """About `count` for each op, with as many different attributes and types as were drawn."""
    names = list(names)
    found = [each for each in _written(table) if each.name in names]
    for name in names:
        if (drawn := _WITHIN.get(name, name)) in OPS and not name.startswith("gpu."):
            version = max(each.until for each in table.ops[drawn].spellings if not each.borrowed)
            cases = generate(seed, 3 * count, ops=[drawn], version=version)
            programs = [next(read(case.text, table).functions()) for case in cases]
            found += [*_varied(name, programs, table), *_whole(name, programs, table)][:count]
    return found + [replace(each, index_width=32) for each in found if _has_index(each.placed)]


def _written(table: OpTable[OpDef]) -> Iterator[Trial]:
    """Ops that show their meaning only together, or that no strategy draws."""
    for path in sorted(Path(__file__).parent.glob("*.mlir")):
        for placed in read(path.read_text(), table).functions():
            assert not placed.function.error, placed.function.error
            used = {op.name for op in placed.walk()}
            for name in placed.function.attributes.get("tries", "").split():
                yield Trial(name, placed, is_implicit=name not in used)


def _whole(name: str, programs: list[Placed], table: OpTable[OpDef]) -> list[Trial]:
    """For an op with regions, successors or buffers, which needs the program around it.

    Those of fixed length come first, and then those without floats, where lavapipe is exact.
    """

    def doubts(placed: Placed) -> tuple[bool, bool]:
        types = [part for type in placed.function.types for part in nested_types(type)]
        return _is_scalable(placed), any(isinstance(type, FloatType) for type in types)

    fitting = (x for x in programs if any(op.name == name and not _is_plain(op) for op in x.walk()))
    return [Trial(name, at_vscale(x, 2, table)) for x in sorted(fitting, key=doubts)]


def _is_scalable(placed: Placed) -> bool:
    return any(isinstance(type, VectorType) and type.scalable for type in placed.function.types)


def _is_plain(op: Operation) -> bool:
    """Whether it can be tried on its own, with any values as its operands."""
    if op.regions or op.is_terminator or op.callee or op.dialect in ("affine", "linalg"):
        return False
    types = [*op.operand_types, *(result.type for result in op.results)]
    if any(isinstance(type, VectorType) and type.scalable for type in types):
        return False
    try:
        return bool(op.results and lanes_of(types))
    except Unsupported:
        return False


def _varied(name: str, programs: Iterable[Placed], table: OpTable[OpDef]) -> list[Trial]:
    """Each use of the op on its own. Those with new attributes come first."""
    uses: dict[str, dict[object, Trial]] = {}
    for program in programs:
        for op in (each for each in program.function.walk() if each.name == name):
            if not _is_plain(op):
                continue
            apart = replace(op, operands=tuple(map(Value, op.operand_types)))
            function = function_of([apart], op.results, table)
            trial = Trial(name, Placed(function, program.modules))
            uses.setdefault(_attributes(op), {})[op.operand_types, op.type] = trial
    rounds = zip_longest(*(group.values() for group in uses.values()))
    return [trial for trial in chain.from_iterable(rounds) if trial]


def _attributes(op: Operation) -> str:
    return str([sorted(x) if isinstance(x, frozenset) else x for x in op.attributes.values()])


def _has_index(placed: Placed) -> bool:
    """Among scalars alone: the runner has a 32-bit index only for those."""
    types = [value.type for op in placed.function.walk() for value in op.operands + op.results]
    return INDEX in types and all(x == INDEX or isinstance(x, IntType | FloatType) for x in types)
