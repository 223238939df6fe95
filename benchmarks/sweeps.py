"""Sweeps every pattern of the built-in rewriter, and prints a line for each op and the total."""

import sys
from argparse import ArgumentParser
from collections import Counter
from concurrent.futures import ProcessPoolExecutor, as_completed

import verify
from strategies.generation import OPS
from verify.lowering.patterns import standard_patterns


def counts(op: str, timeout: float) -> tuple[str, dict[str, int]]:
    return op, verify.sweep(op, timeout=timeout).counts


def main() -> int:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("ops", nargs="*", default=sorted(OPS & standard_patterns().keys()))
    parser.add_argument("--timeout", type=float, default=1.0, help="seconds for each case")
    parser.add_argument("--jobs", type=int, help="processes; by default one for each core")
    arguments = parser.parse_args()
    total = Counter[str]()
    with ProcessPoolExecutor(arguments.jobs) as pool:
        for done in as_completed(
            pool.submit(counts, op, arguments.timeout) for op in arguments.ops
        ):
            op, verdicts = done.result()
            total.update(verdicts)
            print(op, verdicts, flush=True)
    print(f"{len(arguments.ops)} ops, {total.total():,} cases: {dict(total)}")
    return not total.keys().isdisjoint({"refuted", "invalid", "crash"})


if __name__ == "__main__":
    sys.exit(main())
