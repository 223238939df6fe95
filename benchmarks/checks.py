"""The figures of `check`."""

import shutil
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import median

from timing import LANEWISE, TOOL, Bench, Figure, Run

_PAIRS, _COPIES, _CASES, _TURNS = 500, 10, 41, 15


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


def proved(b: Bench, *words: object, times: int = 1, cores: int = 1) -> Run:
    done = b.lanewise("check", *words, times=times, cores=cores)
    assert set(done.document["counts"]) == {"proved"}, done.document["counts"]
    return done


def lowered_pairs(b: Bench) -> Path:
    """A folder of splats and slices, each with what the built-in rewriter makes of it."""
    import verify
    from strategies.generation import generate

    if not (folder := b.scratch / "pairs").exists():
        folder.mkdir()
        drawn = generate(0, 2 * _PAIRS, ops=["splat", "vector.extract_strided_slice"])
        sources = [case.text for case in drawn if verify.check(case.text).ok]
        assert len(sources) >= _PAIRS
        for number, source in enumerate(sources[:_PAIRS]):
            pair(folder, str(number), lambda low, s=source: verify.lower(s) if low else s)
    return folder


def one_pair(b: Bench) -> Run:
    return proved(b, *(lowered_pairs(b) / f"0.{side}.mlir" for side in ("src", "tgt")))


def in_turns(*works: Callable[[], Run]) -> list[float]:
    """The median seconds of each. They take turns, as a machine's speed drifts."""
    turns = [[work().seconds for work in works] for _ in range(_TURNS)]
    return list(map(median, zip(*turns, strict=True)))


def pairs(b: Bench) -> Iterator[Figure]:
    folder = lowered_pairs(b)
    done, bare = b.beside_bare_starts(lambda: proved(b, folder, times=3))
    rate = _PAIRS / done.seconds
    yield Figure(f"check of {_PAIRS} pairs / bare starts", rate * bare, ">= 20", f"{rate:.0f}/s")
    importing = sys.executable, "-c", "import numpy, z3"
    one, imports = in_turns(partial(one_pair, b), partial(b.run, *importing))
    detail = f"{one * 1000:.0f} ms"
    yield Figure("check of one pair / importing numpy, z3", one / imports, "<= 1.5", detail)


def jobs(b: Bench) -> Iterator[Figure]:
    if b.has_two_cores:
        for number in range(_COPIES):
            shutil.copytree(lowered_pairs(b), b.scratch / "copies" / str(number))
        folder = b.scratch / "copies"
        one, two = in_turns(*(partial(proved, b, folder, "--jobs", n, cores=n) for n in (1, 2)))
        detail = f"{_COPIES * _PAIRS:,} pairs in {one:.1f} and {two:.1f} s"
        yield Figure("check --jobs 2 / --jobs 1", one / two, ">= 1.7", detail)


def cases(b: Bench) -> Iterator[Figure]:
    """Each in a process of its own. Start-up is what a plain pair takes, timed in turn with it."""
    sources = [path for folder in b.cases for path in sorted(folder.rglob("*src.mlir"))]
    found = [(x, x.with_name(x.name.removesuffix("src.mlir") + "tgt.mlir")) for x in sources]
    found = [(source, target) for source, target in found if target.exists()]
    assert found or not b.cases, "no src.mlir has a tgt.mlir"
    if count := min(len(found), _CASES):
        chosen = [found[number * len(found) // count] for number in range(count)]
        runs, starts, bare = [], [], []
        for paths in chosen:
            runs.append(b.lanewise("check", *paths, "--timeout", 2))
            starts.append(one_pair(b).seconds)
            bare += b.bare_starts(1)
        beyond = median(each.seconds for each in runs) - median(starts)
        verdicts = Counter(verdict for each in runs for verdict in each.document["counts"])
        detail = f"{beyond * 1000:.0f} ms, {count} of {len(found)} pairs: {dict(verdicts)}"
        yield Figure(
            "median case past start-up / a bare start", beyond / median(bare), "<= 2", detail
        )


def scaling(b: Bench) -> Iterator[Figure]:
    shapes: dict[str, Callable[[int, bool], str]] = {
        "ops": lambda n, swapped: function("f", n * 1000, "i32", swapped),
        "lanes": lambda n, swapped: function("f", 2, f"vector<{n * 4096}xi32>", swapped),
        "functions": lambda n, swapped: "".join(
            function(f"f{number}", 2, "i32", swapped) for number in range(n * 500)
        ),
    }
    for name, text in shapes.items():
        usual, large = (
            proved(b, *pair(b.scratch, name, lambda swapped, n=n, t=text: t(n, swapped)), times=3)
            for n in (1, 10)
        )
        memory = f"{large.megabytes / usual.megabytes:.1f} times the memory"
        detail = f"{usual.seconds:.2f} and {large.seconds:.2f} s, {memory}"
        yield Figure(f"ten times the {name}", large.seconds / usual.seconds, "<= 12", detail)
    splat = (
        "func.func @f(%x: f32) -> tensor<{0}xf32> {{\n"
        "  %t = tensor.splat %x : tensor<{0}xf32>\n  return %t : tensor<{0}xf32>\n}}\n"
    )
    small, huge = (
        proved(b, *pair(b.scratch, "splat", lambda _, n=n: splat.format(n)), times=3)
        for n in (10, 10**9)
    )
    yield Figure("tensor.splat of 10^9 / of 10", huge.seconds / small.seconds, "<= 2")


def buffers(b: Bench) -> Iterator[Figure]:
    def packed(size: int) -> tuple[Path, ...]:
        """The compiler packs the bytes into words, so the proof needs a solver."""
        type = f"memref<{size}xi8>"
        (path := b.scratch / f"buffer-{size}.mlir").write_text(
            f"func.func @f(%m: {type}, %i: index, %j: index, %x: i8) -> i8 {{\n"
            f"  memref.store %x, %m[%i] : {type}\n"
            f"  %v = memref.load %m[%j] : {type}\n  return %v : i8\n}}\n"
        )
        passes = (
            "--map-memref-spirv-storage-class --convert-memref-to-spirv --convert-func-to-spirv"
        )
        lowered = b.run(
            LANEWISE,
            "lower",
            path,
            "--tool",
            TOOL,
            f"--passes={passes} --reconcile-unrealized-casts",
        )
        (target := path.with_suffix(".tgt.mlir")).write_text(lowered.output)
        return path, target

    small, huge = (proved(b, *packed(size), times=3) for size in (10, 10**9))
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
        proved(b, *pair(b.scratch, "stores", partial(stores, n)), times=3) for n in (500, 5000)
    )
    yield Figure("ten times the loads and stores", many.seconds / usual.seconds, "<= 12")


def loops(b: Bench) -> Iterator[Figure]:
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
            started = b.now()
            assert verify.check(*texts).counts == {verdict: 1}
            times.append(b.now() - started)
        return median(times)

    few, many = (seconds(f"arith.constant {trips}", "proved") for trips in (50, 500))
    yield Figure("500 constant trips / 50", many / few, "<= 12", f"{many * 1000:.0f} ms")
    bare = median(b.bare_starts())
    for work, upper, verdict, target in (
        ("a loop of at most 7 trips", "arith.andi %n, %c7", "proved", "<= 2"),
        ("a loop past the bound", "arith.addi %n, %c0", "tested", "none"),
    ):
        taken = seconds(upper, verdict)
        yield Figure(f"{work} / a bare start", taken / bare, target, f"{taken * 1000:.0f} ms")
