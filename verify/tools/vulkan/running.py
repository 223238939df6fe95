"""Executing SPIR-V functions on lavapipe, Mesa's Vulkan device on the CPU."""

import pickle
import sys
from collections.abc import Sequence
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

import numpy as np

from verify.ir.errors import Unspellable, Unsupported
from verify.ir.text.syntax import DEFAULT_VERSION, OpSyntax, OpTable
from verify.ir.types import lane_count
from verify.tools.batches import failure, in_batches, then
from verify.tools.jobs import Calls, Rows
from verify.tools.process import Finished, ToolError, find, run
from verify.tools.spirv_module import serialize
from verify.tools.spirv_val.validation import complaint
from verify.tools.toolchain import require
from verify.tools.vulkan.shader import shader

INSTALL = "pip install '.[vulkan]'; apt-get install mesa-vulkan-drivers libvulkan1"


class _Dispatch(NamedTuple):
    binary: bytes
    data: bytes
    size: int
    groups: int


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
    texts: dict[int, str] = {}
    dispatches: dict[int, _Dispatch | str] = {}
    for number, job in enumerate(jobs):
        try:
            texts[number] = shader(job.placed, table)
        except (Unspellable, Unsupported) as missing:
            dispatches[number] = f"Vulkan cannot run {missing}"
    for number, binary in zip(texts, serialize(list(texts.values())), strict=True):
        dispatches[number] = _dispatch(jobs[number], binary)
    ordered = [dispatches[number] for number in range(len(jobs))]
    return then(lambda valid: in_batches(_run, valid), ordered)


def _dispatch(job: Calls, binary: bytes | str) -> _Dispatch | str:
    if isinstance(binary, str):
        return f"mlir-translate-{DEFAULT_VERSION} cannot serialize it: {binary}"
    # What a driver does with an invalid shader is no evidence of anything.
    if objection := complaint(binary, "--target-env", "vulkan1.2"):
        return f"it is not valid for Vulkan ({objection})"
    lanes = sum(map(lane_count, job.placed.function.result_types))
    data = np.array(job.inputs, "<u8").tobytes()
    return _Dispatch(binary, data, 8 * lanes * len(job.inputs), len(job.inputs))


def _child(dispatches: Sequence[_Dispatch]) -> Finished:
    # -P keeps this folder off the path, where this file would hide the package of its name.
    command = [sys.executable, "-P", str(Path(__file__).with_name("device.py"))]
    return run(command, pickle.dumps([tuple(each) for each in dispatches]), 120)


def _run(dispatches: Sequence[_Dispatch]) -> Sequence[Rows] | str:
    done = _child(dispatches)
    if done.status != 0:
        return f"lavapipe failed: {failure(done)}"
    outputs = zip(pickle.loads(done.stdout), dispatches, strict=True)
    return [np.frombuffer(data, "<u8").reshape(each.groups, -1).tolist() for data, each in outputs]
