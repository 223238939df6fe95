"""Executing functions on the CPU: mlir-opt-22 lowers them to LLVM, and mlir-runner-22 runs that."""

import re
import signal
from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from verify.ir.errors import Unspellable, Unsupported
from verify.ir.text.syntax import DEFAULT_VERSION, OpSyntax, OpTable
from verify.ir.types import Type
from verify.tools.batches import failure, in_batches, joined, then
from verify.tools.jobs import RUNNER, Calls, Rows, lanes_of, width_of
from verify.tools.mlir_opt.replies import MARKER
from verify.tools.process import run
from verify.tools.runner.harness import SLOT, harness, main
from verify.tools.toolchain import require

TRAPPED = "it stops with an arithmetic trap"

_LIBRARY = "libmlir_c_runner_utils.so*"  # It copies tensors, and rounds to f16 and bf16.
_PASSES = """
    --convert-spirv-to-llvm --convert-elementwise-to-linalg --convert-tensor-to-linalg
    --lower-vector-multi-reduction --lower-vector-mask
    --one-shot-bufferize=bufferize-function-boundaries --convert-linalg-to-loops
    --convert-vector-to-scf=full-unroll
    --convert-bufferization-to-memref --expand-strided-metadata --lower-affine
    --test-vector-scan-lowering
    --convert-vector-to-llvm=force-32bit-vector-indices=false
    --convert-math-to-funcs --convert-math-to-llvm
    --convert-math-to-libm --convert-scf-to-cf --convert-vector-to-llvm --convert-complex-to-llvm
    --convert-arith-to-llvm{0} --convert-index-to-llvm{0} --convert-ub-to-llvm{0}
    --finalize-memref-to-llvm --convert-func-to-llvm{0} --convert-cf-to-llvm{0}
    --reconcile-unrealized-casts
"""
_DEFINED = re.compile(r"^  llvm\.(?:func [^@]*@(\w+).*\{$|mlir\.global [^@]*@(\w+))", re.MULTILINE)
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
    for width in {job.index_width for job in jobs}:
        chosen = {number: job for number, job in enumerate(jobs) if job.index_width == width}
        written = [_written(job, table) for job in chosen.values()]
        lowered = then(lambda programs: in_batches(_lower, programs), written)
        ran = then(lambda programs: in_batches(_run, programs), lowered)
        results.update(zip(chosen, ran, strict=True))
    return [results[number] for number in range(len(jobs))]


def _written(job: Calls, table: OpTable[OpSyntax]) -> _Program | str:
    try:
        return _Program(job, harness(job, table))
    except (Unspellable, Unsupported) as missing:
        return f"{RUNNER} cannot be given {missing}"


def _lower(programs: Sequence[_Program]) -> Sequence[_Program | str] | str:
    passes = _PASSES.format(f"=index-bitwidth={programs[0].job.index_width}").split()
    command = [require_runner()[0], "--split-input-file", *passes]
    done = run(command, joined([program.text for program in programs]), 120)
    outputs = done.stdout.decode(errors="replace").split(MARKER)
    refusal = f"mlir-opt-{DEFAULT_VERSION} does not lower it to LLVM"
    if done.status not in (0, 1) or len(outputs) != len(programs):
        return f"{refusal}: {failure(done)}"

    def checked(job: Calls, text: str) -> _Program | str:
        if left := _OTHER_OP.search(text):
            return f"{refusal}: {left[1]} is left"
        # `vector.fma` promises one rounding, which `fmuladd` leaves to the processor. And a
        # float cast keeps its `arith` flags, which the runner cannot read.
        text = _STRAY_FLAGS.sub("", text.replace("llvm.intr.fmuladd(", "llvm.intr.fma("))
        return _Program(job, text) if text.strip() else refusal

    return [checked(each.job, text) for each, text in zip(programs, outputs, strict=True)]


def _linked(programs: Sequence[_Program]) -> Iterator[str]:
    """One module of them all. What each defines gets its number; what they declare is shared."""
    declarations = {}
    for number, program in enumerate(programs):
        own = "|".join(function or data for function, data in _DEFINED.findall(program.text))
        text = re.sub(rf"@({own})\b", rf"@\1_{number}", program.text)
        for line in text.strip().splitlines()[1:-1]:
            if declared := re.match(r"  llvm\.func [^@]*@(\w+).*[^{]$", line):
                declarations[declared[1]] = line
            else:
                yield line
    yield from declarations.values()
    yield main([len(program.job.inputs) for program in programs])


def _run(programs: Sequence[_Program]) -> Sequence[Rows] | str:
    runner = require_runner()[1]
    libraries = sorted((Path(runner).resolve().parents[1] / "lib").glob(_LIBRARY))[:1]
    lanes = (bits for program in programs for row in program.job.inputs for bits in row)
    data = b"".join(bits.to_bytes(SLOT, "little") for bits in lanes)
    with TemporaryDirectory() as folder:
        path = Path(folder, "program.mlir")
        path.write_text("\n".join(_linked(programs)))
        flags = ["--entry-point-result=void", *(f"--shared-libs={each}" for each in libraries)]
        done = run([runner, str(path), "--O0", *flags], data, 20 + len(programs) / 2)
    if done.status != 0:
        trapped = done.status == -signal.SIGFPE
        return TRAPPED if trapped else f"{RUNNER} failed: {failure(done)}"
    slots = (done.stdout[at : at + SLOT] for at in range(0, len(done.stdout), SLOT))

    def rows(job: Calls, types: Sequence[Type]) -> Rows:
        limits = [1 << width_of(lane, job.index_width) for lane in lanes_of(types)]
        return [[int.from_bytes(next(slots), "little") % n for n in limits] for _ in job.inputs]

    return [rows(job, job.placed.function.result_types) for job, _ in programs]
