"""What each of a tool's passes has been seen to rewrite."""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import lru_cache, partial

from strategies.ops.catalogue import VALUE_OPS
from verify.campaign.guidance.shapes import kind_of
from verify.campaign.specimens import Specimen
from verify.campaign.triage.traits import is_filler
from verify.decide.result import Result
from verify.ir.text.syntax import OpTable
from verify.semantics.definition import OpDef
from verify.tools.mlir_opt import pipelines

ANY = "any"
"""Stands for the whole program, beside the names of its ops and element types."""

_INERT_AFTER = 100  # Tries for each rewrite.


@lru_cache(maxsize=4096)
def _written(table: OpTable[OpDef], version: int, op: str) -> str:
    return table.written(op, version)


def effect(
    specimen: Specimen, result: Result, table: OpTable[OpDef], version: int
) -> dict[str, bool]:
    """For each op and element type of the program, whether the passes rewrote it."""
    written = partial(_written, table, version)
    source = list(map(written, specimen.ops))
    if pipelines.converted_dialects(result.passes):
        is_output = result.target_ops or result.is_finding
        rewritten = set(source).difference(map(written, result.target_ops)) if is_output else set()
    else:
        target = [written(op) for op in result.target_ops if not is_filler(op)]
        changed = {op for op in set(source) if source.count(op) != target.count(op)}
        has_more = any(target.count(op) > source.count(op) for op in set(target))
        # Nearly every pass folds, so only other ops, or a lost loop or access, show its own work.
        rewritten = (changed or set(source)) if has_more else set()
        rewritten |= set(source) if result.changed and not changed else set()  # They moved.
        folds = set() if result.passes == pipelines.CANONICALIZE else VALUE_OPS
        rewritten |= changed - folds if result.target_ops else set()
    whole = dict.fromkeys((ANY, *specimen.elements), bool(rewritten))
    return whole | {op: written(op) in rewritten for op in specimen.ops}


class Effects:
    """`counts` holds, by passes and then by op or element type, the tries and the rewrites."""

    def __init__(self, counts: Mapping[str, Mapping[str, Sequence[int]]]) -> None:
        self.counts = {passes: dict(each) for passes, each in counts.items()}

    def add(self, passes: str, effect: Mapping[str, bool]) -> None:
        counts = self.counts.setdefault(kind_of(passes), {})
        for name, rewritten in effect.items():
            tries, rewrites = counts.get(name, (0, 0))
            counts[name] = tries + 1, rewrites + rewritten

    def tries(self, passes: str) -> int:
        return self.counts.get(kind_of(passes), {}).get(ANY, (0, 0))[0]

    def hoped(self, passes: str) -> dict[str, float]:
        """The share rewritten, where few tries leave hope. Take 1 for what was never tried."""
        counts = self.counts.get(kind_of(passes), {})
        return {name: (rewrites + 1) / (tries + 1) for name, (tries, rewrites) in counts.items()}

    def shown(self, passes: str) -> dict[str, float]:
        """The share rewritten, where few tries leave doubt."""
        counts = self.counts.get(kind_of(passes), {})
        return {name: rewrites / (tries + 1) for name, (tries, rewrites) in counts.items()}

    def inert(self) -> set[str]:
        """What has often been tried, and hardly ever rewritten."""
        tried, rewritten = Counter[str](), Counter[str]()
        for each in self.counts.values():
            for name, (tries, rewrites) in each.items():
                tried[name] += tries
                rewritten[name] += rewrites
        return {name for name in tried if tried[name] > _INERT_AFTER * (rewritten[name] + 1)}
