"""A block dominates another if every path from the entry to the other goes through it."""

from verify.ir.program import Operation, Region, Value


def dominators(region: Region) -> dict[int, int]:
    """For each block that can be reached, a mask with a bit for each block that dominates it."""
    found, pending = {0: 1}, [0]
    for number in pending:
        for op in region.blocks[number].ops[-1:]:
            for target, _ in op.successors:
                mask = found.get(target, -1) & (found[number] | 1 << target)
                if mask != found.get(target):
                    found[target] = mask
                    pending.append(target)
    return found


def use_before_definition(region: Region) -> tuple[Operation, Value] | None:
    """An op with an operand from a block of the region that does not dominate its own."""
    if any(op.unmodelled for block in region.blocks for op in block.ops[-1:]):
        return None  # It may branch anywhere.
    home = {value: number for number, block in enumerate(region.blocks) for value in block.values()}
    for number, mask in dominators(region).items():
        for op in Region((region.blocks[number],)).walk():
            for value in op.uses:
                if not mask >> home.get(value, number) & 1:
                    return op, value
    return None
