"""bitwuzla, as the solver process calls it."""

import bitwuzla


def solve(text: str, widths: list[int], seconds: float) -> list[int] | str:
    """The values of `v0`, `v1`, …, or "unsat", or "unknown"."""
    options = bitwuzla.Options()
    options.set(bitwuzla.Option.PRODUCE_MODELS, True)
    options.set(bitwuzla.Option.TIME_LIMIT_PER, max(int(seconds * 1000), 1))
    parser = bitwuzla.Parser(bitwuzla.TermManager(), options)
    parser.parse(f"(set-logic ALL)\n{text}", True, False)
    solver = parser.bitwuzla()
    answer = solver.check_sat()
    if answer != bitwuzla.Result.SAT:
        return str(answer)
    names = (parser.parse_term(f"v{number}") for number in range(len(widths)))
    return [int(solver.get_value(name).value(2), 2) for name in names]
