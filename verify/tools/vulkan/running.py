"""Executing SPIR-V functions on lavapipe, Mesa's Vulkan device on the CPU."""

import pickle
import sys
from collections.abc import Sequence
from functools import cache
from importlib.util import find_spec
from itertools import count
from math import prod
from pathlib import Path
from typing import NamedTuple

import numpy as np

from verify.ir.errors import Unspellable, Unsupported
from verify.ir.text.syntax import DEFAULT_VERSION, OpSyntax, OpTable
from verify.ir.types import lane_count
from verify.tools.batches import failure, in_batches, then
from verify.tools.jobs import OVERRUN, Calls, Rows, margin
from verify.tools.process import Finished, ToolError, find, run
from verify.tools.spirv_module import serialize
from verify.tools.spirv_val.validation import complaint
from verify.tools.toolchain import require
from verify.tools.vulkan.interface import FIRST_BINDING
from verify.tools.vulkan.shader import shader

INSTALL = "pip install '.[vulkan]'; apt-get install mesa-vulkan-drivers libvulkan1"


class Dispatch(NamedTuple):
    """Each run has the contents of the storage buffers at the bindings 0, 1 and so on."""

    binary: bytes
    groups: tuple[int, int, int]
    runs: list[list[bytes]]


@cache
def require_device() -> None:
    """Raises `ToolError` unless shaders can be built and run."""
    require("mlir-translate")
    find("spirv-val", "spirv-tools")
    if find_spec("vulkan") is None:
        raise ToolError(f"the vulkan package was not found; on Debian: {INSTALL}")
    if (done := _child([])).status != 0:
        raise ToolError(f"cannot open lavapipe ({failure(done)}); on Debian: {INSTALL}")


def execute(jobs: Sequence[Calls], table: OpTable[OpSyntax]) -> list[Rows | str]:
    """The jobs' functions hold SPIR-V ops alone."""
    return run_binaries(jobs, binaries_of(jobs, table))


def binaries_of(jobs: Sequence[Calls], table: OpTable[OpSyntax]) -> list[bytes | str]:
    texts: dict[int, str] = {}
    found: dict[int, bytes | str] = {}
    for number, job in enumerate(jobs):
        try:
            texts[number] = shader(job, table)
        except (Unspellable, Unsupported) as missing:
            found[number] = f"Vulkan cannot run {missing}"
    refusal = f"mlir-translate-{DEFAULT_VERSION} cannot serialize it"
    for number, binary in zip(texts, serialize(list(texts.values())), strict=True):
        found[number] = f"{refusal}: {binary}" if isinstance(binary, str) else binary
    return [found[number] for number in range(len(jobs))]


def run_binaries(jobs: Sequence[Calls], binaries: Sequence[bytes | str]) -> list[Rows | str]:
    pairs = zip(jobs, binaries, strict=True)
    ends = then(dispatch, [x if isinstance(x, str) else _dispatch_of(job, x) for job, x in pairs])
    return [x if isinstance(x, str) else _rows(job, x) for job, x in zip(jobs, ends, strict=True)]


def _dispatch_of(job: Calls, binary: bytes) -> Dispatch:
    """Calls without buffers are the workgroups of one run."""
    results = sum(map(lane_count, job.placed.function.result_types))
    runs = []
    for rows in [[row] for row in job.inputs] if job.buffers else [job.inputs]:
        lanes = np.array([job.split(row)[0] for row in rows], "<u8").tobytes()
        given = zip(job.split(rows[0])[1], job.buffers, strict=True)
        buffers = [bits.to_bytes(4 * -(-length // 32), "little") for bits, length in given]
        contents = [lanes, bytes(8 * results * len(rows)), *buffers]
        runs.append([data + margin(binding) for binding, data in enumerate(contents)])
    return Dispatch(binary, (len(job.inputs) // len(runs), 1, 1), runs)


def _contents(binding: int, data: bytes, length: int) -> int:
    is_intact = data.endswith(margin(binding))
    return int.from_bytes(data, "little") % (1 << length) if is_intact else OVERRUN


def _rows(job: Calls, ends: list[list[bytes]]) -> Rows:
    shape = len(job.inputs) // len(ends), sum(map(lane_count, job.placed.function.result_types))
    rows = []
    for _, output, *buffers in ends:
        contents = list(map(_contents, count(FIRST_BINDING), buffers, job.buffers))
        lanes = np.frombuffer(output, "<u8", prod(shape)).reshape(shape).tolist()
        rows += [row + contents for row in lanes]
    return rows


def dispatch(dispatches: Sequence[Dispatch]) -> list[list[list[bytes]] | str]:
    """For each run of each, what its buffers hold afterwards."""

    def attempt(batch: Sequence[Dispatch]) -> list[list[list[bytes]]] | str:
        done = _child(batch)
        return (
            f"lavapipe failed: {failure(done)}" if done.status != 0 else pickle.loads(done.stdout)
        )

    return then(lambda valid: in_batches(attempt, valid), list(map(_if_valid, dispatches)))


def _if_valid(each: Dispatch) -> Dispatch | str:
    """What a driver does with an invalid shader is no evidence of anything."""
    objection = complaint(each.binary, "--target-env", "vulkan1.2", "--scalar-block-layout")
    return f"it is not valid for Vulkan ({objection})" if objection else each


def _child(dispatches: Sequence[Dispatch]) -> Finished:
    # -P keeps this folder off the path, where this file would hide the package of its name.
    command = [sys.executable, "-P", str(Path(__file__).with_name("device.py"))]
    return run(command, pickle.dumps([tuple(each) for each in dispatches]), 120)
