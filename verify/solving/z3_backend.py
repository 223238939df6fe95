"""z3, as the solver process calls it."""

import z3


def solve(text: str, widths: list[int], seconds: float) -> list[int] | str:
    """The values of `v0`, `v1`, …, or "unsat", or "unknown"."""
    context = z3.Context()
    # On products of integers, the core solver does better without the default tactics.
    solver = z3.Solver(ctx=context) if "BitVec" in text else z3.SimpleSolver(ctx=context)
    solver.set("timeout", max(int(seconds * 1000), 1))
    solver.from_string(text)
    answer = solver.check()
    if answer == z3.unknown and "memory" in solver.reason_unknown():
        raise MemoryError
    if answer != z3.sat:
        return str(answer)
    model = solver.model()
    values = {name.name(): model[name] for name in model}  # Bits, or integers that have them.
    return [
        values[f"v{number}"].as_long() % (1 << width) if f"v{number}" in values else 0
        for number, width in enumerate(widths)
    ]
