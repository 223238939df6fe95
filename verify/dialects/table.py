"""The table of every modelled op. A file of ops is imported when a text first needs it."""

from collections.abc import Callable, Iterator, Mapping
from functools import cache, lru_cache
from importlib import import_module
from operator import attrgetter
from typing import Any

from verify.ir.program import Placed
from verify.ir.text.syntax import OpTable
from verify.semantics.definition import Dialect, OpDef, table_of
from verify.semantics.launch import Launch


def _in(folder: str, files: str) -> tuple[str, ...]:
    return tuple(f"{folder}.{file}" for file in files.split())


_SPIRV = (
    *_in("spirv", "constants calls control composites integers casts logic bits floats"),
    *_in("spirv", "memory chains globals entry_points atomics gl cl integer_dots"),
)
_VECTOR = (
    *_in("vector", "moves positions slices masks reductions contractions"),
    *_in("vector", "accesses transfers masking scalable"),
)
_FILES = {
    "affine": _in("affine", "indices control accesses linear parallel"),
    "arith": _in("arith", "moves integers floats casts"),
    **dict.fromkeys(("builtin", "func", "ub"), ("builtin",)),
    **{name: (name,) for name in ("cf", "complex", "index", "math")},
    "gpu": ("builtin", "gpu"),
    "linalg": _in("linalg", "generic named"),
    "memref": _in("memref", "accesses allocations globals views metadata atomics reshapes"),
    "scf": _in("scf", "choices loops parallel forall"),
    **dict.fromkeys(("spirv", "spv"), _SPIRV),
    "tensor": _in("tensor", "elements shapes slices regions gathers"),
    "vector": _VECTOR,
    # After spirv, since an entry point has the last word on its launch.
    **dict.fromkeys(("hal", "util", "iree_codegen", "iree_tensor_ext"), ("iree",)),
}
"""For the prefix of an op's name, the files that may define it, the most used first."""

_LAUNCHING = ("gpu", "spirv.entry_points", "iree")


def _dialect_in(file: str) -> Dialect:
    dialect: Dialect = import_module(f"verify.dialects.{file}").dialect
    return dialect


def standard_dialects() -> list[Dialect]:
    files = dict.fromkeys(file for files in _FILES.values() for file in files)
    return [_dialect_in(file) for file in files]


@cache
def _table_in(*files: str) -> OpTable[OpDef]:
    return table_of([_dialect_in(file) for file in files])


@cache
def _whole() -> OpTable[OpDef]:
    return table_of(standard_dialects())


@lru_cache(maxsize=4096)
def _table_for(name: str) -> OpTable[OpDef]:
    """One that says of this name what the whole table does. In version 13 few have a prefix."""
    prefix, has_prefix, _ = name.partition(".")
    for file in _FILES.get(prefix, ()) if has_prefix else ("builtin",):
        table = _table_in(file)
        if name in table.ops or name in table.spelled:
            return table
    return _table_in() if has_prefix else _whole()


class _OnDemand(Mapping[str, Any]):
    """One index of the whole table. Only listing it loads every file."""

    def __init__(self, index: str) -> None:
        self._index: Callable[[OpTable[OpDef]], Mapping[str, Any]] = attrgetter(index)

    def __getitem__(self, name: str) -> Any:
        return self._index(_table_for(name))[name]

    def __contains__(self, name: object) -> bool:
        return name in self._index(_table_for(name))

    def get(self, name: str, default: Any = None) -> Any:
        return self._index(_table_for(name)).get(name, default)

    def __iter__(self) -> Iterator[str]:
        return iter(self._index(_whole()))

    def __len__(self) -> int:
        return len(self._index(_whole()))


class _StandardHints:
    def __contains__(self, key: object) -> bool:
        return key in _whole().hints


def _launch(placed: Placed) -> Launch | None:
    """Most functions have nothing that could tell of a launch."""
    function = placed.function
    is_alone = len(placed.modules) == 1 and placed.modules[0].items in ((), (function,))
    refers = not is_alone and any([each.references for each in placed.with_callees()])
    attributes = function.attributes and function.attributes.keys() - {"function_control"}
    if not (attributes or refers or "hal" in function.dialects or placed.declarations()):
        return None
    found = [launch for describe in _table_in(*_LAUNCHING).launches if (launch := describe(placed))]
    return Launch.merged(found) if found else None


@cache
def standard_table() -> OpTable[OpDef]:
    indices = map(_OnDemand, ("ops", "spelled", "readings", "operands_from"))
    ops, spelled, readings, operands_from = indices
    return OpTable(ops, spelled, readings, operands_from, _StandardHints(), (_launch,))
