"""Which of mlir-opt-22's known bugs campaigns find without a hint, and how soon.

A bug counts as found when a campaign has the group that it would put the bug's reproducer in.
Campaigns that the folder holds already are not run again.
"""

import json
from argparse import ArgumentParser
from collections import Counter
from math import inf
from pathlib import Path
from statistics import mean, median
from typing import Any

from known_bugs import TOOL, Bug, known_bugs

import verify


def campaign(folder: Path, seed: int, seconds: float, jobs: int) -> list[dict[str, Any]]:
    if not folder.exists():
        verify.fuzz(TOOL, seconds=seconds, seed=seed, jobs=jobs, out=folder)
    return json.loads((folder / "results.json").read_text())["findings"]


def first_seen(bug: Bug, findings: list[dict[str, Any]]) -> float:
    return min((x["first_seen"]["seconds"] for x in findings if bug.is_in(x)), default=inf)


def seconds(at: float) -> str:
    return f"{at:.0f}" if at < inf else "-"


def print_each(times: dict[Bug, list[float]]) -> None:
    sharing = Counter(bug.group for bug in times)
    print("| bug | miscompile | median | seconds, by seed |\n|---|---|---|---|")
    for bug in sorted(times, key=lambda bug: (median(times[bug]), bug.name)):
        name = bug.name + " (shares a group)" * (sharing[bug.group] > 1)
        middle, each = seconds(median(times[bug])), ", ".join(map(seconds, times[bug]))
        print(f"| {name} | {'yes' * bug.is_miscompile} | {middle} | {each} |")


def print_totals(times: dict[Bug, list[float]]) -> None:
    miscompiles = [bug for bug in times if bug.is_miscompile]
    sets = {
        "all bugs": list(times),
        "miscompiles": miscompiles,
        "of those, held out": [bug for bug in miscompiles if bug.is_held_out],
        "of those, the others": [bug for bug in miscompiles if not bug.is_held_out],
        "miscompiles, one for each group": [*{bug.group: bug for bug in miscompiles}.values()],
    }
    print("\n| set | bugs | found by a campaign | share | median seconds |\n|---|---|---|---|---|")
    for name, bugs in sets.items():
        found = sum(mean(at < inf for at in times[bug]) for bug in bugs)
        middle = seconds(median(median(times[bug]) for bug in bugs))
        print(f"| {name} | {len(bugs)} | {found:.0f} | {found / len(bugs):.0%} | {middle} |")


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("folder", type=Path, help="where the campaigns are kept")
    add("--seeds", type=int, default=5)
    add("--time", type=float, default=480, help="seconds for each campaign")
    add("--jobs", type=int, default=1)
    add("--tuning", action="store_true", help="leave out the rows of the bugs that are held out")
    given = parser.parse_args()
    campaigns = [
        campaign(given.folder / f"seed-{seed}", seed, given.time, given.jobs)
        for seed in range(given.seeds)
    ]
    times = {x: [first_seen(x, each) for each in campaigns] for x in known_bugs(given.folder)}
    print_each({bug: times[bug] for bug in times if not (given.tuning and bug.is_held_out)})
    print_totals(times)


if __name__ == "__main__":
    main()
