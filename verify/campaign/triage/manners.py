"""What tells apart the causes that one pattern may hold, such as those in lowering a loop."""

from collections.abc import Iterator, Sequence

from verify.decide.result import Result
from verify.ir.program import Operation
from verify.ir.traits import Trait
from verify.refinement.witness import LOOPS

NO_TRIP = "a loop with no trip"


def manners(failure: Result, ops: Sequence[Operation]) -> tuple[str, ...]:
    """The most telling first. What a reduced program still has, its fault needs."""
    found = [NO_TRIP] * bool(failure.witness.get("idle_loops"))
    found += sorted({flag for op in ops for flag in _flags(op)})
    found += ["carried values that swap"] * any(map(_swaps, ops))
    return tuple(found)


def _flags(op: Operation) -> Iterator[str]:
    for name, value in op.attributes.items():
        if value is True or (value and isinstance(value, frozenset)):
            yield name


def _swaps(op: Operation) -> bool:
    """Whether a loop's body yields one of its arguments in the place of another."""
    for block in op.regions[0].blocks if len(op.regions) == 1 and op.name.endswith(LOOPS) else ():
        if block.ops and Trait.YIELDS in block.ops[-1].traits:
            pairs = zip(reversed(block.ops[-1].operands), reversed(block.arguments), strict=False)
            if any(given is not own and given in block.arguments for given, own in pairs):
                return True
    return False
