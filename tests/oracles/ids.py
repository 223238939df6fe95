"""A kernel's ids and sizes, against a whole grid on lavapipe.

Each invocation writes all that it sees, in a row that an atomic counter gives it. The order of the
rows is the device's, so they are compared as a set.
"""

from itertools import product
from math import prod

import numpy as np

from verify.ir.text.reader import read
from verify.ir.text.syntax import OpTable
from verify.semantics.definition import OpDef
from verify.semantics.kernels import launch_of
from verify.semantics.launch import Invocation, Launch
from verify.semantics.machine import Machine, Setup
from verify.tools.process import run
from verify.tools.spirv_module import serialize
from verify.tools.toolchain import require
from verify.tools.vulkan.running import Dispatch, dispatch

IDS = tuple(f"gpu.{x}" for x in ("thread_id", "block_id", "block_dim", "grid_dim", "global_id"))
LAUNCHING = ("gpu.return", "spirv.EntryPoint", "spirv.ExecutionMode")
"""The ops that the same dispatch needs. The workgroup's size is read from the last."""

_SIZE, _COUNT = (4, 3, 2), (2, 1, 5)
_COLUMNS = list(product(IDS, "xyz"))
_WORDS = 1 + len(_COLUMNS) * prod(_SIZE + _COUNT)
_BUFFER = f"memref<{_WORDS}xi32, #spirv.storage_class<StorageBuffer>>"
_STORES = "\n".join(
    f"""%id{n} = {name} {axis}
    %word{n} = arith.index_cast %id{n} : index to i32
    %column{n} = arith.constant {n + 1} : index
    %at{n} = arith.addi %row, %column{n} : index
    memref.store %word{n}, %m[%at{n}] : {_BUFFER}"""
    for n, (name, axis) in enumerate(_COLUMNS)
)
_KERNEL = f"""
module attributes {{gpu.container_module, spirv.target_env = #spirv.target_env<
    #spirv.vce<v1.3, [Shader], [SPV_KHR_storage_buffer_storage_class]>,
    #spirv.resource_limits<>>}} {{
  gpu.module @kernels {{
    gpu.func @main(%m: {_BUFFER}) kernel attributes {{
        spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = {list(_SIZE)}>}} {{
      %zero = arith.constant 0 : index
      %length = arith.constant {len(_COLUMNS)} : i32
      %start = memref.atomic_rmw addi %length, %m[%zero] : (i32, {_BUFFER}) -> i32
      %row = arith.index_cast %start : i32 to index
      {_STORES}
      gpu.return
    }}
  }}
}}
"""


def difference(table: OpTable[OpDef]) -> tuple[int, str]:
    """How many lanes were compared, and a row that only one side has."""
    passes = ["--convert-gpu-to-spirv", "--spirv-lower-abi-attrs", "--spirv-update-vce"]
    lowered = run([require("mlir-opt"), *passes], _KERNEL.encode()).stdout.decode()
    [binary] = serialize([lowered[lowered.index("spirv.module") : lowered.index("gpu.module")]])
    [[[words]]] = dispatch([Dispatch(binary, _COUNT, [[bytes(4 * _WORDS)]])])
    rows = np.frombuffer(words, "<u4")[1:].reshape(-1, len(_COLUMNS)).tolist()
    odd = set(map(tuple, rows)) ^ _modelled(lowered, table)
    return _WORDS - 1, f"only one side has the ids {min(odd)}" if odd else ""


def _modelled(lowered: str, table: OpTable[OpDef]) -> set[tuple[int, ...]]:
    shader, kernel = read(lowered, table).functions()
    size, rows = launch_of(shader, table).size, set()
    ops = [op for op in kernel.walk() if op.name in IDS]
    for thread, block in product(product(*map(range, size)), product(*map(range, _COUNT))):
        m = Machine(Setup(32), invocation=Invocation(Launch(size, _COUNT), thread, block))
        row = []
        for m.op in ops:
            row += [lane.bits.value for lane in table.ops[m.op.name].meaning(m)]
        rows.add(tuple(row))
    return rows
