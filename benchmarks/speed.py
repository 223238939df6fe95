"""Each speed figure, as a ratio to a baseline that is measured in the same run."""

import json
import os
import shutil
import tempfile
from argparse import ArgumentParser
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from checks import buffers, cases, jobs, loops, pairs, scaling
from timing import TOOL, Bench, Figure, Run

SLICES = "vector.extract_strided_slice,splat"
VALUES = "arith,index,math,vector,tensor,spirv"
MEMORY = "scf,cf,memref,affine,vector,arith"


def sweep(b: Bench) -> Iterator[Figure]:
    done, bare = b.beside_bare_starts(lambda: b.lanewise("sweep", "vector.extract_strided_slice"))
    rate = sum(done.document["counts"].values()) / done.seconds
    yield Figure("sweep of slices, built in / bare starts", rate * bare, ">= 50", f"{rate:.0f}/s")


def fuzz(b: Bench, ops: str, seconds: float, folder: Path, jobs: int = 1) -> Run:
    flags = "--ops", ops, "--time", seconds, "--jobs", jobs, "--out", folder
    return b.lanewise("fuzz", "--tool", TOOL, *flags, cores=jobs)


def stored(b: Bench, name: str, ops: str, seconds: float) -> Path:
    """A campaign that has met the common causes, since reducing those is paid for only once."""
    if not b.campaign:
        fuzz(b, ops, seconds, b.scratch / name, jobs=2)
    return b.campaign or b.scratch / name


def changes(b: Bench, ops: str, earlier: Path | None, jobs: int = 1) -> tuple[float, float, str]:
    """Changed programs a second, the seconds of a bare start, and what the run was like."""
    folder, before = Path(tempfile.mkdtemp(dir=b.scratch), "campaign"), {"changed": 0, "counts": {}}
    if earlier:
        before = json.loads((shutil.copytree(earlier, folder) / "results.json").read_text())
    done, bare = b.beside_bare_starts(lambda: fuzz(b, ops, b.seconds, folder, jobs))
    changed = done.document["changed"] - before["changed"]
    programs = sum(done.document["counts"].values()) - sum(before["counts"].values())
    rate = changed / done.seconds
    return rate, bare, f"{rate:.0f}/s, {changed:,} of {programs:,}, {done.megabytes:.0f} MB"


def fuzz_slices(b: Bench) -> Iterator[Figure]:
    rate, bare, detail = changes(b, SLICES, None)
    yield Figure("changed splats and slices / bare starts", rate * bare, ">= 10", detail)


def fuzz_values(b: Bench) -> Iterator[Figure]:
    earlier = stored(b, "values", VALUES, 2 * b.seconds)
    one, bare, detail = changes(b, VALUES, earlier)
    yield Figure("changed value programs / bare starts", one * bare, ">= 3", detail)
    if b.has_two_cores:
        two, _, detail = changes(b, VALUES, earlier, jobs=2)
        yield Figure("fuzz --jobs 2 / --jobs 1", two / one, ">= 1.7", detail)


def fuzz_memory(b: Bench) -> Iterator[Figure]:
    rate, bare, detail = changes(b, MEMORY, stored(b, "memory", MEMORY, b.seconds))
    yield Figure("changed loops and buffers / bare starts", rate * bare, ">= 1", detail)


CHECKS = (pairs, jobs, cases, scaling, buffers, loops)
BENCHMARKS = {
    each.__name__: each for each in (*CHECKS, sweep, fuzz_slices, fuzz_values, fuzz_memory)
}


def main() -> None:
    def folder(name: str) -> Path:
        return Path(name).resolve()

    parser = ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("names", nargs="*", metavar="NAME", help=f"of {', '.join(BENCHMARKS)}; by default all")
    add("--cases", type=folder, action="append", default=[], help="a folder of pairs, for `cases`")
    add("--campaign", type=folder, help=f"a stored campaign on {TOOL}, to resume copies of")
    add("--time", type=float, default=40, help="seconds for each campaign that is timed")
    add("--cpu", action="store_true", help="count processor time, for a busy machine")
    given = parser.parse_args()
    if unknown := set(given.names) - BENCHMARKS.keys():
        parser.error(f"there is no benchmark '{min(unknown)}'")
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)  # Away from any project's defaults.
        b = Bench(Path(scratch), given.cpu, given.time, given.cases, given.campaign)
        print(f"one bare start of {TOOL}: {1000 * median(b.bare_starts()):.0f} ms")
        for name in given.names or BENCHMARKS:
            for figure in BENCHMARKS[name](b):
                print("{:44}{:7.2f}  target {:8}{}".format(*figure), flush=True)


if __name__ == "__main__":
    main()
