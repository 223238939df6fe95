"""How many of mlir-opt-22's patterns a campaign fires, and how many programs its passes change.

    python benchmarks/patterns.py FOLDER [--examples N] [--jobs N] [--seed N]

A campaign that the folder holds already is resumed, up to N programs in all.
`unreachable.json` gives the patterns that cannot fire, each with its reason (model-labelled).
"""

import json
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

import verify
from strategies.generation import OPS, generate
from verify.campaign.op_names import available
from verify.dialects.table import standard_table
from verify.tools.mlir_opt import actions
from verify.tools.mlir_opt.compiler import Compiler
from verify.tools.mlir_opt.pipelines import CANONICALIZE

TOOL, VERSION = "mlir-opt-22", 22
PROGRAMS_PER_OP = 4


def campaign(folder: Path, examples: int, seed: int, jobs: int) -> dict[str, Any]:
    stored = folder / "results.json"
    done = sum(json.loads(stored.read_text())["counts"].values()) if stored.exists() else 0
    if done < examples:
        tool = verify.Tool(TOOL)
        verify.fuzz(tool, examples=examples - done, seed=seed, jobs=jobs, out=folder)
    return json.loads(stored.read_text())


def census() -> dict[str, str]:
    """The patterns that are tried on a few programs of each op, which a campaign may never draw."""
    ops = sorted(OPS & available(standard_table(), VERSION, ()))
    texts = [case.text for op in ops for case in generate(0, PROGRAMS_PER_OP, ops=[op])]
    logs = actions.logged(Compiler(TOOL, 30), texts, CANONICALIZE)
    return {each.pattern: each.op for log in logs for each in log.tries}


def canonicalizations(document: dict[str, Any]) -> dict[str, str]:
    """Each pattern that `--canonicalize` tried, with its op."""
    patterns = document["campaign"]["patterns"]
    places = ((name, *place) for name in patterns for place in patterns[name]["places"])
    return {name: op for name, passes, op in places if passes == CANONICALIZE}


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--examples", type=int, default=12_000)
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    document = campaign(arguments.folder, arguments.examples, arguments.seed, arguments.jobs)
    patterns, ops = document["coverage"]["patterns"], census() | canonicalizations(document)
    fired = set(patterns["fired"])
    unreachable = json.loads(Path(__file__).with_name("unreachable.json").read_text())
    if wrong := sorted(fired & unreachable.keys()):
        raise SystemExit(f"listed as unreachable, but fired: {', '.join(wrong)}")
    reachable = ops.keys() - unreachable.keys()
    rows = (
        ("canonicalization patterns fired", len(fired & ops.keys()), len(ops), ""),
        ("reachable ones fired", len(fired & reachable), len(reachable), "90%"),
        ("patterns of all passes fired", len(fired), len(patterns["tried"]), ""),
        ("programs changed", document["changed"], sum(document["counts"].values()), "80%"),
    )
    print("| figure | count | of | share | goal |\n|---|---|---|---|---|")
    for figure, count, total, goal in rows:
        print(f"| {figure} | {count:,} | {total:,} | {count / total:.0%} | {goal} |")
    print("\nReachable canonicalization patterns that were not seen to fire:")
    for name in sorted(reachable - fired, key=lambda name: (ops[name], name)):
        print(f"  {ops[name]:32} {name}{'' if name in patterns['tried'] else ' (never tried)'}")


if __name__ == "__main__":
    main()
