"""Each speed figure, as a ratio to a baseline that is measured in the same run.

    python benchmarks/speed.py [NAME ...] [--campaign DIR]

`--campaign` names a stored campaign on mlir-opt-22 to resume a copy of. Without one, a campaign
of five minutes is run first.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from argparse import ArgumentParser
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

TOOL = "mlir-opt-22"
LANEWISE = str(Path(sys.executable).with_name("lanewise"))
FOUNDING = ["splat", "vector.extract_strided_slice"]
CORES = sorted(os.sched_getaffinity(0))


class Run(NamedTuple):
    seconds: float
    megabytes: float
    output: str

    @property
    def document(self) -> dict[str, Any]:
        return json.loads(self.output)


class Figure(NamedTuple):
    work: str
    ratio: float
    target: str
    detail: str = ""


def run(*command: object, cores: int = 1) -> Run:
    """The whole process, children included, held to some cores."""
    os.sched_setaffinity(0, CORES[:cores])
    started = time.perf_counter()
    words = list(map(str, command))
    with subprocess.Popen(words, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE) as process:
        assert process.stdout
        output = process.stdout.read().decode()
        usage = os.wait4(process.pid, 0)[2]
    return Run(time.perf_counter() - started, usage.ru_maxrss / 1024, output)


def typical(*command: object, times: int = 5) -> Run:
    return sorted(run(*command) for _ in range(times))[times // 2]


def bare_starts() -> list[float]:
    return [run(TOOL).seconds for _ in range(20)]


def beside_bare_starts(work: Callable[[], Run]) -> tuple[Run, float]:
    """Also the seconds of a bare start, just before and after: a shared machine's speed drifts."""
    before, done, after = bare_starts(), work(), bare_starts()
    return done, median(before + after)


def decided(counts: dict[str, int]) -> int:
    return sum(counts.get(name, 0) for name in ("proved", "tested", "refuted", "invalid", "crash"))


def fuzzed(done: Run, before: dict[str, int] | None = None) -> tuple[float, str]:
    """The rate of distinct programs that were proved, tested or a finding, and what they were."""
    document = done.document
    counts = {name: n - (before or {}).get(name, 0) for name, n in document["counts"].items()}
    rate, share = decided(counts) / done.seconds, counts["proved"] / decided(counts)
    ops = document["coverage"]["mean_ops"]
    by_passes = {name: decided(each) for name, each in document["coverage"]["pipelines"].items()}
    converted = sum(n for name, n in by_passes.items() if "to-spirv" in name) / sum(
        by_passes.values()
    )
    what = f"{ops} ops each, {share:.1%} proved, {converted:.0%} from conversions"
    return rate, f"{rate:.0f}/s, {what}, {done.megabytes:.0f} MB"


def fuzz(*flags: object, cores: int = 1) -> Run:
    return run(LANEWISE, "fuzz", "--tool", TOOL, "--json", *flags, cores=cores)


def founding(scratch: Path) -> Iterator[Figure]:
    done, bare = beside_bare_starts(lambda: fuzz("--ops", ",".join(FOUNDING), "--time", 60))
    rate, detail = fuzzed(done)
    yield Figure("fuzz of splats and slices / bare starts", rate * bare, ">= 15", detail)
    drawing = (
        "import hypothesis as h, strategies, time\n"
        "texts = set()\n"
        "@h.settings(max_examples=3000, database=None, deadline=None, derandomize=True)\n"
        f"@h.given(strategies.programs(ops={FOUNDING}))\n"
        "def draw(text): texts.add(text)\n"
        "started = time.perf_counter(); draw(); print(len(texts) / (time.perf_counter() - started))"
    )
    drawn = float(run(sys.executable, "-c", drawing).output)
    yield Figure(
        "the same / @given only generating", rate / drawn, ">= 0.5", f"{drawn:.0f}/s drawn"
    )


def all_ops(scratch: Path) -> Iterator[Figure]:
    stored = scratch / "campaign"
    if not stored.exists():
        fuzz("--time", 300, "--jobs", 2, "--out", stored, cores=2)
    before = json.loads((stored / "results.json").read_text())["counts"]

    def resumed(jobs: int) -> Run:
        copy = shutil.copytree(stored, scratch / f"resumed-{jobs}")
        return fuzz("--time", 60, "--jobs", jobs, "--out", copy, cores=jobs)

    alone, bare = beside_bare_starts(lambda: resumed(1))
    (one, detail), (two, both) = fuzzed(alone, before), fuzzed(resumed(2), before)
    yield Figure("fuzz of all ops, resumed / bare starts", one * bare, ">= 4", detail)
    yield Figure("--jobs 2 / --jobs 1", two / one, ">= 1.7", both)


def sweep(scratch: Path) -> Iterator[Figure]:
    done, bare = beside_bare_starts(
        lambda: run(LANEWISE, "sweep", "vector.extract_strided_slice", "--json")
    )
    rate = sum(done.document["counts"].values()) / done.seconds
    yield Figure("sweep of slices, built in / bare starts", rate * bare, ">= 50", f"{rate:.0f}/s")


def function(name: str, ops: int, type: str, swapped: bool) -> str:
    """A chain of sums and products. The two sides differ in the order of their operands."""
    lines = [f"func.func @{name}(%v0: {type}, %b: {type}) -> {type} {{"]
    for number in range(ops):
        operands = ", ".join(sorted([f"%v{number}", "%b"], reverse=swapped))
        lines.append(f"  %v{number + 1} = arith.{('addi', 'muli')[number % 2]} {operands} : {type}")
    return "\n".join([*lines, f"  return %v{ops} : {type}", "}\n"])


def pair(folder: Path, name: str, text: Callable[[bool], str]) -> tuple[Path, ...]:
    paths = folder / f"{name}.src.mlir", folder / f"{name}.tgt.mlir"
    for swapped, path in enumerate(paths):
        path.write_text(text(bool(swapped)))
    return paths


def checked(*paths: Path, times: int = 5) -> Run:
    done = typical(LANEWISE, "check", *paths, "--json", times=times)
    assert set(done.document["counts"]) == {"proved"}, done.document["counts"]
    return done


def pairs(scratch: Path) -> Iterator[Figure]:
    import verify
    from strategies.generation import generate

    (folder := scratch / "pairs").mkdir()
    sources = (case.text for case in generate(0, 900, ops=FOUNDING))
    lowered = [text for text in sources if verify.check(text).ok][:500]
    for number, source in enumerate(lowered):
        paths = pair(folder, str(number), lambda low, s=source: verify.lower(s) if low else s)
    done, bare = beside_bare_starts(lambda: checked(folder))
    rate = len(lowered) / done.seconds
    yield Figure("check of 500 pairs / bare starts", rate * bare, ">= 20", f"{rate:.0f}/s")
    turns = [
        (checked(*paths, times=1).seconds, run(sys.executable, "-c", "import numpy, z3").seconds)
        for _ in range(25)
    ]
    one, imports = map(median, zip(*turns, strict=True))
    detail = f"{one * 1000:.0f} ms"
    yield Figure("check of one pair / importing numpy, z3", one / imports, "<= 1.5", detail)


def scaling(scratch: Path) -> Iterator[Figure]:
    shapes: dict[str, Callable[[int, bool], str]] = {
        "ops": lambda n, swapped: function("f", n * 1000, "i32", swapped),
        "lanes": lambda n, swapped: function("f", 2, f"vector<{n * 4096}xi32>", swapped),
        "functions": lambda n, swapped: "".join(
            function(f"f{number}", 2, "i32", swapped) for number in range(n * 500)
        ),
    }
    for name, text in shapes.items():
        usual, large = (
            checked(*pair(scratch, name, lambda swapped, n=n, t=text: t(n, swapped)), times=3)
            for n in (1, 10)
        )
        memory = f"{large.megabytes / usual.megabytes:.1f} times the memory"
        yield Figure(f"ten times the {name}", large.seconds / usual.seconds, "<= 12", memory)
    splat = (
        "func.func @f(%x: f32) -> tensor<{0}xf32> {{\n"
        "  %t = tensor.splat %x : tensor<{0}xf32>\n  return %t : tensor<{0}xf32>\n}}\n"
    )
    small, huge = (
        checked(*pair(scratch, "splat", lambda _, n=n: splat.format(n))) for n in (10, 10**9)
    )
    yield Figure("tensor.splat of 10^9 / of 10", huge.seconds / small.seconds, "<= 2")


def buffers(scratch: Path) -> Iterator[Figure]:
    def packed(size: int) -> tuple[Path, ...]:
        """The compiler packs the bytes into words, so the proof needs a solver."""
        type = f"memref<{size}xi8>"
        (path := scratch / f"buffer-{size}.mlir").write_text(
            f"func.func @f(%m: {type}, %i: index, %j: index, %x: i8) -> i8 {{\n"
            f"  memref.store %x, %m[%i] : {type}\n"
            f"  %v = memref.load %m[%j] : {type}\n  return %v : i8\n}}\n"
        )
        passes = (
            "--map-memref-spirv-storage-class --convert-memref-to-spirv --convert-func-to-spirv"
        )
        lowered = run(
            LANEWISE,
            "lower",
            path,
            "--tool",
            TOOL,
            f"--passes={passes} --reconcile-unrealized-casts",
        )
        (target := path.with_suffix(".tgt.mlir")).write_text(lowered.output)
        return path, target

    small, huge = (checked(*packed(size)) for size in (10, 10**9))
    yield Figure("a buffer of 10^9 / of 10", huge.seconds / small.seconds, "<= 2")

    def stores(count: int, swapped: bool) -> str:
        type = f"memref<{count}xi32>"
        lines = [f"func.func @f(%m: {type}, %x: i32) {{"]
        for n in sorted(range(count), reverse=swapped):
            lines += [
                f"%c{n} = arith.constant {n} : index",
                f"%v{n} = memref.load %m[%c{n}] : {type}",
                f"%w{n} = arith.addi %v{n}, %x : i32",
                f"memref.store %w{n}, %m[%c{n}] : {type}",
            ]
        return "\n".join([*lines, "return\n}\n"])

    usual, many = (
        checked(*pair(scratch, "stores", partial(stores, n)), times=3) for n in (500, 5000)
    )
    yield Figure("ten times the loads and stores", many.seconds / usual.seconds, "<= 12")


def loops(scratch: Path) -> Iterator[Figure]:
    import verify

    def lowered(upper: str) -> tuple[str, str]:
        """A guarded update of each element, and what the compiler makes of it."""
        type = "memref<500xi32>"
        source = f"""func.func @f(%m: {type}, %n: index, %x: i32) {{
          %c0 = arith.constant 0 : index
          %c1 = arith.constant 1 : index
          %c7 = arith.constant 7 : index
          %upper = {upper} : index
          scf.for %i = %c0 to %upper step %c1 {{
            %v = memref.load %m[%i] : {type}
            %low = arith.cmpi slt, %v, %x : i32
            scf.if %low {{ memref.store %x, %m[%i] : {type} }}
          }}
          return
        }}"""
        return source, verify.lower(source, verify.Tool(TOOL))

    def seconds(upper: str, verdict: str) -> float:
        """In this process, since its start would hide how the work grows."""
        texts, times = lowered(upper), []
        for _ in range(5):
            started = time.perf_counter()
            assert verify.check(*texts).counts == {verdict: 1}
            times.append(time.perf_counter() - started)
        return median(times)

    few, many = (seconds(f"arith.constant {trips}", "proved") for trips in (50, 500))
    yield Figure("500 constant trips / 50", many / few, "<= 12", f"{many * 1000:.0f} ms")
    bare = median(bare_starts())
    for work, upper, verdict, target in (
        ("a loop of at most 7 trips", "arith.andi %n, %c7", "proved", "<= 2"),
        ("a loop past the bound", "arith.addi %n, %c0", "tested", "none"),
    ):
        taken = seconds(upper, verdict)
        yield Figure(f"{work} / a bare start", taken / bare, target, f"{taken * 1000:.0f} ms")


BENCHMARKS = {
    each.__name__: each for each in (pairs, scaling, buffers, loops, sweep, founding, all_ops)
}


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(BENCHMARKS))
    parser.add_argument("--campaign", type=Path)
    arguments = parser.parse_args()
    print(f"one bare start of {TOOL}: {1000 * median(bare_starts()):.0f} ms")
    with tempfile.TemporaryDirectory() as folder:
        if arguments.campaign:
            shutil.copytree(arguments.campaign, Path(folder, "campaign"))
        os.chdir(folder)  # Away from any project's defaults.
        for name in arguments.names or BENCHMARKS:
            for figure in BENCHMARKS[name](Path(folder)):
                print("{:44}{:7.2f}  target {:8}{}".format(*figure), flush=True)


if __name__ == "__main__":
    main()
