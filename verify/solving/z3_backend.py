"""z3, as the solver process calls it."""

import z3


def solve(text: str, widths: list[int], seconds: float) -> list[int] | str:
    """The values of `v0`, `v1`, …, or "unsat", or "unknown"."""
    context = z3.Context()
    solver = z3.Solver(ctx=context)
    solver.set("timeout", max(int(seconds * 1000), 1))
    solver.from_string(text)
    answer = solver.check()
    if answer == z3.unknown and "memory" in solver.reason_unknown():
        raise MemoryError
    if answer != z3.sat:
        return str(answer)
    model = solver.model()
    names = (z3.BitVec(f"v{number}", width, context) for number, width in enumerate(widths))
    return [model.eval(name, model_completion=True).as_long() for name in names]
