"""How many of mlir-opt-22's patterns a campaign fires, and how many programs its passes change.

    python benchmarks/patterns.py FOLDER [--examples N] [--jobs N] [--seed N]

A campaign that the folder holds already is resumed, up to N programs in all.
"""

import json
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

import verify


def campaign(folder: Path, examples: int, seed: int, jobs: int) -> dict[str, Any]:
    stored = folder / "results.json"
    done = sum(json.loads(stored.read_text())["counts"].values()) if stored.exists() else 0
    if done < examples:
        tool = verify.Tool("mlir-opt-22")
        verify.fuzz(tool, examples=examples - done, seed=seed, jobs=jobs, out=folder)
    return json.loads(stored.read_text())


def canonicalizations(document: dict[str, Any]) -> dict[str, str]:
    """Each pattern that `--canonicalize` tried, with its op. Some need an op without a model."""
    patterns = document["campaign"]["patterns"]
    places = ((name, *place) for name in patterns for place in patterns[name]["places"])
    return {name: op for name, passes, op in places if passes == "--canonicalize"}


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--examples", type=int, default=12_000)
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    document = campaign(arguments.folder, arguments.examples, arguments.seed, arguments.jobs)
    patterns, ops = document["coverage"]["patterns"], canonicalizations(document)
    fired = set(patterns["fired"])
    rows = (
        ("canonicalization patterns fired", len(fired & ops.keys()), len(ops), "90%"),
        ("patterns of all passes fired", len(fired), len(patterns["tried"]), ""),
        ("programs changed", document["changed"], sum(document["counts"].values()), "80%"),
    )
    print("| figure | count | of | share | goal |\n|---|---|---|---|---|")
    for figure, count, total, goal in rows:
        print(f"| {figure} | {count:,} | {total:,} | {count / total:.0%} | {goal} |")
    print("\nCanonicalization patterns that were tried, but not seen to fire:")
    for name in sorted(ops.keys() - fired, key=lambda name: (ops[name], name)):
        print(f"  {ops[name]:32} {name}")


if __name__ == "__main__":
    main()
