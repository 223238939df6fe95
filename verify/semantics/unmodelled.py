"""What a function holds that has no model."""

from collections.abc import Iterator
from functools import lru_cache
from weakref import WeakKeyDictionary

from verify.faults import closest
from verify.ir.errors import MAX_LANES
from verify.ir.program import Function, Placed
from verify.ir.text.syntax import OpTable
from verify.ir.types import (
    UNKNOWN,
    FunctionType,
    MemRefType,
    TensorType,
    Type,
    lane_count,
    nested_types,
    opaque_part,
)
from verify.semantics.definition import OpDef

HARMLESS_ATTRIBUTES = frozenset(
    {"no_inline", "arg_attrs", "res_attrs", "llvm.loop_annotation", "loop_annotation"}
    | {"compilation_info", "root_op"}  # How IREE is to tile an op.
    | {"linalg.memoized_indexing_maps", "__internal_linalg_transform__"}
    | {"__inplace_operands_attr__", "__equivalent_func_args__"}  # Notes of bufferization.
    | {"__opresult_alias_set_attr__", "__bbarg_alias_set_attr__"}
)
_MARKER = "test."  # The attributes of MLIR's test dialect only steer its test passes.

_found: WeakKeyDictionary[Function, list[str]] = WeakKeyDictionary()
"""For callees, which each caller in a long chain asks about."""


def unmodelled(placed: Placed) -> list[str]:
    """The names of the ops, types and attributes that keep a function from running."""
    names = list(_unmodelled(placed.function))
    for callee in placed.with_callees()[1:]:
        if callee not in _found:
            _found[callee] = list(_unmodelled(callee))
        names += _found[callee]
    return names and [name for name in dict.fromkeys(names) if name != UNKNOWN.kind]


def _unmodelled(function: Function) -> Iterator[str]:
    if not function.has_body:
        yield f"a call to @{function.name}, which has no readable body"
    types = {argument.type for argument in function.arguments}.union(function.result_types)
    for op in function.walk():
        if op.unmodelled:
            yield op.unmodelled
        else:
            for result in op.results:
                types.add(result.type)
            for key in op.unread:
                if key not in HARMLESS_ATTRIBUTES and not key.startswith(_MARKER):
                    yield f"the attribute '{key}' of {op.name}"
    yield from sorted(filter(None, map(_unmodelled_type, types)))


@lru_cache(maxsize=1024)
def _unmodelled_type(type: Type) -> str | None:
    if opaque := opaque_part(type):
        return opaque.kind
    for part in list(nested_types(type))[1:]:
        if isinstance(part, MemRefType):
            return "a memref as an element"
    if any(isinstance(part, FunctionType) for part in nested_types(type)):
        return "a function as a value"
    listed = type.element if isinstance(type, TensorType | MemRefType) else type
    return f"{listed}, which has too many lanes" if lane_count(listed) > MAX_LANES else None


def no_model(names: list[str], table: OpTable[OpDef] | None = None) -> str:
    """The reason of an `unsupported` verdict. With a table, it suggests ops that are close."""
    return "no model for " + ", ".join(x + suggestion(x, table) if table else x for x in names)


@lru_cache(maxsize=1024)
def _closest(name: str, names: tuple[str, ...]) -> str | None:
    return closest(name, names, 0.88)


def suggestion(name: str, table: OpTable[OpDef]) -> str:
    """` (did you mean …?)` for what looks like a slip of the keyboard."""
    close = None if name in table.spelled else _closest(name, tuple(table.spelled))
    return f" (did you mean {close}?)" if close else ""
