"""How long campaigns on mlir-opt-22 take to find each of its bugs in docs/findings.md.

A bug counts as found when a campaign has the group that it would put the bug's reproducer in.
Campaigns that the folder holds already are not run again.
"""

import json
from argparse import ArgumentParser
from collections import Counter
from collections.abc import Iterator
from math import inf
from pathlib import Path
from statistics import median

import verify
from verify.campaign.triage.causes import Cause
from verify.campaign.triage.triaging import Triage
from verify.commands.loading import load
from verify.decide.explain import explain
from verify.decide.judge import decide_all
from verify.decide.settings import Settings
from verify.dialects.table import standard_table
from verify.refinement.verdict import FINDINGS
from verify.rewriters.program import Program

TOOL = verify.Tool("mlir-opt-22")
REPRODUCERS = Path(__file__).parents[1] / "tests" / "findings"


def bugs() -> Iterator[tuple[str, Cause]]:
    triage = Triage(TOOL, Settings(), [], inf)
    for path in sorted(REPRODUCERS.glob("*.mlir")):
        source = load(path)
        if any(line.startswith(FINDINGS, 3) and " 22" in line for line in source.text.split("\n")):
            [tool] = TOOL.for_file(source)
            [result] = decide_all([Program.read(source.text, standard_table())], tool, Settings())
            if result.is_finding:  # One that needs `--strict` is not.
                result = triage.with_plainer_passes({0: result}).get(0, result)
                yield path.stem, Cause.of(explain([result], tool, Settings())[0], standard_table())


def first_seen(folder: Path, seed: int, seconds: float) -> dict[Cause, float]:
    if not folder.exists():
        verify.fuzz(TOOL, seconds=seconds, seed=seed, out=folder)
    findings = json.loads((folder / "results.json").read_text())["findings"]
    return {Cause.from_key(each["cause"]): each["first_seen"]["seconds"] for each in findings}


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where the campaigns are kept")
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--time", type=float, default=480, help="seconds for each campaign")
    arguments = parser.parse_args()
    campaigns = [
        first_seen(arguments.folder / f"seed-{seed}", seed, arguments.time)
        for seed in range(arguments.seeds)
    ]
    causes = dict(bugs())
    sharing = Counter(cause.essence() for cause in causes.values())
    rows = []
    for name, bug in causes.items():
        times = [
            min((at for group, at in seen.items() if group.explains(bug, bug.blame)), default=inf)
            for seen in campaigns
        ]
        rows.append(
            (median(times), times, name + " (shares a group)" * (sharing[bug.essence()] > 1))
        )
    print("| bug | median | seconds, by seed |\n|---|---|---|")
    for middle, times, name in sorted(rows):
        first, *each = (f"{at:.0f}" if at < inf else "-" for at in (middle, *times))
        print(f"| {name} | {first} | {', '.join(each)} |")


if __name__ == "__main__":
    main()
