"""Timing whole processes, beside bare starts of the compiler."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

TOOL = "mlir-opt-22"
LANEWISE = str(Path(sys.executable).with_name("lanewise"))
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


@dataclass
class Bench:
    """`scratch` is for files. With `cpu`, seconds are those of the processor, not of the clock."""

    scratch: Path
    cpu: bool
    seconds: float  # Of each campaign that is timed.
    cases: list[Path]
    campaign: Path | None

    @property
    def has_two_cores(self) -> bool:
        return len(CORES) > 1 and not self.cpu

    def now(self) -> float:
        return time.process_time() if self.cpu else time.perf_counter()

    def run(self, *command: object, cores: int = 1) -> Run:
        """The whole process, children included, held to some cores."""
        os.sched_setaffinity(0, CORES[:cores])
        started = time.perf_counter()
        words = list(map(str, command))
        with subprocess.Popen(words, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE) as process:
            assert process.stdout
            output = process.stdout.read().decode()
            usage = os.wait4(process.pid, 0)[2]
        seconds = usage.ru_utime + usage.ru_stime if self.cpu else time.perf_counter() - started
        return Run(seconds, usage.ru_maxrss / 1024, output)

    def lanewise(self, *words: object, cores: int = 1, times: int = 1) -> Run:
        """The median run."""
        runs = (self.run(LANEWISE, *words, "--json", cores=cores) for _ in range(times))
        return sorted(runs)[times // 2]

    def bare_starts(self, count: int = 15) -> list[float]:
        return [self.run(TOOL).seconds for _ in range(count)]

    def beside_bare_starts(self, work: Callable[[], Run]) -> tuple[Run, float]:
        """Also the seconds of a bare start, just before and after: a machine's speed drifts."""
        before, done, after = self.bare_starts(), work(), self.bare_starts()
        return done, median(before + after)
