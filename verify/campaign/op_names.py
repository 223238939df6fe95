"""From what a user calls an op to the names that the strategies know."""

from collections.abc import Callable, Collection, Iterable
from difflib import get_close_matches

from strategies.ops.catalogue import OPS, VALUE_OPS, asks_beyond_values
from verify.ir.text.syntax import OpTable
from verify.notices import warn
from verify.semantics.definition import OpDef


def available(table: OpTable[OpDef], version: int, lacks: Collection[str] = ()) -> set[str]:
    """The generated ops that a version of MLIR can be given, but for the dialects it `lacks`."""
    return {
        name
        for name in OPS & table.ops.keys()
        if any(form.since <= version <= form.until for form in table.ops[name].spellings)
        and name.partition(".")[0] not in lacks
    }


def unasked(ops: Iterable[str], expects: Callable[[str], bool]) -> set[str]:
    """Those that a campaign draws where no name asks for more than values."""
    return {op for op in ops if op in VALUE_OPS or (expects(op) and not op.startswith("gpu."))}


def resolve(
    names: Iterable[str],
    table: OpTable[OpDef],
    version: int,
    lacks: Collection[str] = (),
    expects: Callable[[str], bool] = VALUE_OPS.__contains__,
) -> tuple[str, ...]:
    """Each name is an op in any version's spelling, a dialect, or `splat`."""
    names = list(names)
    implied = OPS if asks_beyond_values(names) else unasked(OPS, expects)
    spelled, usable = table.spelled, available(table, version, lacks)
    resolved: list[str] = []
    for name in names:
        if name == "splat":
            resolved.append(name)
            continue
        ops = {entry.name for entry, _ in spelled.get(name.removeprefix("std."), ())}
        ops = ops or {op for op in implied if op.partition(".")[0] == name.replace("spv", "spirv")}
        if not ops:
            known = [*spelled, *{op.partition(".")[0] for op in OPS}]
            close = sorted(op for op in OPS if op.endswith(f".{name}")) or get_close_matches(
                name, known
            )
            hint = f"did you mean {close[0]}?" if close else "see `lanewise ops`"
            raise ValueError(f"unknown op '{name}'; {hint}")
        if lacking := {op.partition(".")[0] for op in ops}.intersection(lacks):
            warn(f"the tool lacks the {lacking.pop()} dialect, so '{name}' is left out")
            continue
        if not ops & usable:
            raise ValueError(f"no programs of '{name}' are generated for MLIR {version}")
        resolved += sorted(ops & usable)
    if not resolved:
        raise ValueError("the tool can read none of these ops")
    return tuple(dict.fromkeys(resolved))
