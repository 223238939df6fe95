"""How long campaigns on mlir-opt-22 take to find each wrong value and crash, over several seeds."""

from argparse import ArgumentParser
from collections import defaultdict

import verify


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--time", type=float, default=600, help="seconds for each campaign")
    parser.add_argument("--jobs", type=int, default=2)
    arguments = parser.parse_args()
    found: dict[str, dict[int, float]] = defaultdict(dict)
    tool, seeds = verify.Tool("mlir-opt-22"), range(1, arguments.seeds + 1)
    for seed in seeds:
        report = verify.fuzz(tool, seconds=arguments.time, seed=seed, jobs=arguments.jobs)
        for finding in report.findings:
            if finding["verdict"] != "invalid":
                name = f"{finding['id']}  {finding['title']}  {finding['blame']}"
                found[name][seed] = finding["first_seen"]["seconds"]
    for name, times in sorted(found.items(), key=lambda item: (-len(item[1]), item[0])):
        print(*(f"{times[seed]:5.0f}" if seed in times else "    -" for seed in seeds), "", name)


if __name__ == "__main__":
    main()
