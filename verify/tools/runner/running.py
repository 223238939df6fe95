"""Executing functions on the CPU: mlir-opt-22 lowers them to LLVM, and mlir-runner-22 runs that."""

import re
import signal
from collections.abc import Iterator, Sequence
from io import BytesIO
from math import prod
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from verify.ir.errors import Unspellable, Unsupported
from verify.ir.text.syntax import DEFAULT_VERSION, OpSyntax, OpTable
from verify.ir.types import MemRefType, TensorType, Type, VectorType
from verify.tools.batches import failure, in_batches, joined, then
from verify.tools.jobs import (
    FREED,
    MARGIN,
    OVERRUN,
    RUNNER,
    Calls,
    Rows,
    is_sized,
    lanes_of,
    margin,
    width_of,
)
from verify.tools.mlir_opt.replies import MARKER
from verify.tools.process import run
from verify.tools.runner.harness import harness
from verify.tools.runner.native import natives
from verify.tools.runner.runtime import SECONDS, SHARED, main
from verify.tools.runner.streams import SLOT
from verify.tools.toolchain import require

TRAPPED = "it stops with an arithmetic trap"
ENDLESS = f"it is still running after {SECONDS} s of the processor's time"
_STOPS: dict[int, str] = {
    signal.SIGFPE: TRAPPED,
    signal.SIGVTALRM: ENDLESS,
    signal.SIGSEGV: "it stops with a segmentation fault",
    signal.SIGABRT: "it aborts",
}

_LIBRARY = "libmlir_c_runner_utils.so*"  # It copies tensors, and rounds to f16 and bf16.
_PASSES = """
    --convert-elementwise-to-linalg --convert-tensor-to-linalg
    --lower-vector-multi-reduction --lower-vector-mask
    --one-shot-bufferize=bufferize-function-boundaries --convert-linalg-to-loops
    --convert-vector-to-scf=full-unroll
    --convert-bufferization-to-memref --expand-realloc --memref-expand
    --expand-strided-metadata --lower-affine
    --test-vector-scan-lowering
    --convert-vector-to-llvm=force-32bit-vector-indices=false
    --convert-math-to-funcs --convert-math-to-llvm
    --convert-math-to-libm --convert-scf-to-cf --convert-spirv-to-llvm
    --convert-vector-to-llvm --convert-complex-to-llvm
    --convert-arith-to-llvm{0} --convert-index-to-llvm{0} --convert-ub-to-llvm{0}
    --finalize-memref-to-llvm --convert-func-to-llvm{0} --convert-cf-to-llvm{0}
    --reconcile-unrealized-casts
"""
_SYMBOL = re.compile(r"  llvm\.(func|mlir\.global) [^@]*@(\w+)")
_STRAY_FLAGS = re.compile(r"\{fastmath = #arith\.fastmath<[\w,]*>\}")
_OTHER_OP = re.compile(r'^ +(?:%[^=]+= )?"?((?!llvm\.)[a-z]+\.[\w.]+)', re.MULTILINE)


class _Program(NamedTuple):
    job: Calls
    text: str


def require_runner() -> tuple[str, str]:
    """The paths of mlir-opt and mlir-runner. Raises `ToolError`."""
    return require("mlir-opt"), require("mlir-runner")


def execute(jobs: Sequence[Calls], table: OpTable[OpSyntax]) -> list[Rows | str]:
    """No job may have undefined behaviour on its inputs, unless it is alone."""
    results: dict[int, Rows | str] = {}
    for width in set(map(index_width, jobs)):
        chosen = {number: job for number, job in enumerate(jobs) if index_width(job) == width}
        written = [_written(job, table) for job in chosen.values()]
        lowered = then(lambda programs: in_batches(_lower, programs), written)
        ran = then(lambda programs: in_batches(_run, programs), lowered)
        results.update(zip(chosen, ran, strict=True))
    return [results[number] for number in range(len(jobs))]


def is_stop(reason: str) -> bool:
    """Whether the call was started, and did not return."""
    return reason in _STOPS.values()


def index_width(job: Calls) -> int:
    """That it runs with. Vectors, tensors and memrefs go to LLVM with a 64-bit index only."""
    types = (type for function in job.placed.with_callees() for type in function.types)
    is_shaped = any(isinstance(type, VectorType | TensorType | MemRefType) for type in types)
    return 64 if job.wide or is_shaped else job.index_width


def _written(job: Calls, table: OpTable[OpSyntax]) -> _Program | str:
    try:
        return _Program(job, harness(job, table))
    except (Unspellable, Unsupported) as missing:
        return f"{RUNNER} cannot be given {missing}"


def _lower(programs: Sequence[_Program]) -> Sequence[_Program | str] | str:
    passes = _PASSES.format(f"=index-bitwidth={index_width(programs[0].job)}").split()
    command = [require_runner()[0], "--split-input-file", *passes]
    done = run(command, joined([program.text for program in programs]), 120)
    outputs = done.stdout.decode(errors="replace").split(MARKER)
    refusal = f"mlir-opt-{DEFAULT_VERSION} does not lower it to LLVM"
    if done.status not in (0, 1) or len(outputs) != len(programs) or not done.stdout.strip():
        return f"{refusal}: {failure(done)}"

    def checked(job: Calls, text: str) -> _Program | str:
        if left := _OTHER_OP.search(text):
            return f"{refusal}: {left[1]} is left"
        # `vector.fma` promises one rounding, which `fmuladd` leaves to the processor. And a
        # float cast keeps its `arith` flags, which the runner cannot read.
        text = _STRAY_FLAGS.sub("", text.replace("llvm.intr.fmuladd(", "llvm.intr.fma("))
        text = text.replace("llvm.call @free(", "llvm.call @release(")
        return _Program(job, text) if text.strip() else refusal

    return [checked(each.job, text) for each, text in zip(programs, outputs, strict=True)]


def _linked(programs: Sequence[_Program]) -> Iterator[str]:
    """One module of them all. What each defines gets its number; what they declare is shared."""
    declarations = {}
    for number, program in enumerate(programs):
        own, kept = [], []
        for line in program.text.strip().splitlines()[1:-1]:
            found = _SYMBOL.match(line)
            if found and found[2] in SHARED:
                continue
            if found and found[1] == "func" and not line.endswith("{"):
                declarations[found[2]] = line
                continue
            own += [found[2]] if found else []
            kept.append(line)
        yield re.sub(rf"@({'|'.join(own)})\b", rf"@\1_{number}", "\n".join(kept))
    yield from declarations.values()
    yield main([f"entry_{number}" for number in range(len(programs))])


def _run(programs: Sequence[_Program]) -> Sequence[Rows] | str:
    runner = require_runner()[1]
    libraries = sorted((Path(runner).resolve().parents[1] / "lib").glob(_LIBRARY))[:1]
    data = b"".join(part for program in programs for part in _input(program.job))
    with TemporaryDirectory() as folder:
        path = Path(folder, "program.mlir")
        path.write_text("\n".join(_linked(programs)))
        flags = ["--entry-point-result=void", *(f"--shared-libs={each}" for each in libraries)]
        done = run([runner, str(path), "--O0", *flags], data, 60 + len(programs), gigabytes=2)
    if done.status != 0:
        # A crash while it compiles leaves a stack dump through LLVM's own passes.
        is_compiling = "Running pass" in done.stderr or "LLVM ERROR" in done.stderr
        stop = None if is_compiling else _STOPS.get(-(done.status or 0))
        return stop or f"{RUNNER} failed: {failure(done)}"
    stream = BytesIO(done.stdout)
    return [_output(program.job, stream) for program in programs]


def _input(job: Calls) -> Iterator[bytes]:
    layouts = natives(job)
    for lanes, buffers in map(job.split, job.inputs):
        for number, contents in enumerate(buffers):
            yield layouts[number].spread(contents, job.buffers[number]) + margin(number)
        yield from (bits.to_bytes(SLOT, "little") for bits in lanes)


def _output(job: Calls, stream: BytesIO) -> Rows:
    layouts = natives(job)

    def lanes(widths: Sequence[int]) -> list[int]:
        return [int.from_bytes(stream.read(SLOT), "little") % (1 << n) for n in widths]

    def value(type: Type) -> list[int]:
        sizes = []
        if isinstance(type, TensorType | MemRefType) and is_sized(type):
            sizes, type = lanes([job.index_width] * len(type.shape)), type.element
        count = min(prod(sizes), stream.getbuffer().nbytes // SLOT)  # A wrong size may be huge.
        return sizes + lanes([width_of(x, job.index_width) for x in lanes_of([type])] * count)

    def contents(buffer: int) -> int:
        native, length = layouts[buffer], job.buffers[buffer]
        data = stream.read(native.bytes_for(length))
        return native.gathered(data[:-MARGIN], length) if data.endswith(margin(buffer)) else OVERRUN

    def row() -> list[int]:
        results = [bits for type in job.placed.function.result_types for bits in value(type)]
        buffers = list(map(contents, range(len(layouts))))
        marked = zip(buffers, stream.read(len(buffers)), strict=True)
        return results + [FREED if is_freed else bits for bits, is_freed in marked]

    return [row() for _ in job.inputs]
