"""Real execution of ops that MLIR 22, whose runner and serializer these are, cannot spell.

A SPIR-V op is serialized as another of the same shape, and its own instruction is put into the
binary. An `arith` or `vector` op is lowered to LLVM by iree-opt, which has LLVM 24.
"""

import re
from collections.abc import Sequence
from dataclasses import replace

from verify.ir.errors import Unspellable
from verify.ir.program import Module, Operation, Placed, Value
from verify.ir.text.custom import Custom, Writer
from verify.ir.text.printer import print_module
from verify.ir.text.syntax import NEWEST, OpTable, Spelling
from verify.ir.types import I32, INDEX, Type, VectorType, element_of
from verify.semantics.definition import OpDef
from verify.tools.batches import failure, then
from verify.tools.excerpts import function_of, rewritten
from verify.tools.jobs import Calls, Rows
from verify.tools.mlir_opt.families import behind_launcher
from verify.tools.process import find, run
from verify.tools.runner import running as runner
from verify.tools.vulkan import running as vulkan

_ALL_LANES = r"OpCompositeExtract %bool (%\w+) 0\n(?=\s*OpReturnValue)"
INSTRUCTIONS = {
    "spirv.All": ("spirv.CompositeExtract", _ALL_LANES, r"OpAll %bool \1\n"),
    "spirv.Any": ("spirv.CompositeExtract", _ALL_LANES, r"OpAny %bool \1\n"),
    "spirv.AtomicLoad": ("spirv.AtomicIIncrement", "OpAtomicIIncrement", "OpAtomicLoad"),
    "spirv.AtomicStore": ("spirv.AtomicExchange", r"%\w+ = OpAtomicExchange %\w+", "OpAtomicStore"),
    "spirv.GL.Atan2": ("spirv.GL.Pow", " Pow ", " Atan2 "),
    "spirv.GL.NClamp": ("spirv.GL.FClamp", " FClamp ", " NClamp "),
    "spirv.GL.NMax": ("spirv.GL.FMax", " FMax ", " NMax "),
    "spirv.GL.NMin": ("spirv.GL.FMin", " FMin ", " NMin "),
    "spirv.GL.Trunc": ("spirv.GL.Floor", " Floor ", " Trunc "),
    "spirv.InBoundsAccessChain": ("spirv.AccessChain", "OpAccessChain", "OpInBoundsAccessChain"),
    # MLIR has the op, but not the decoration that Vulkan needs for it.
    "spirv.PtrAccessChain": (
        "spirv.PtrAccessChain",
        r"(?=OpDecorate %input DescriptorSet)",
        r"OpDecorate %_ptr_StorageBuffer_uint ArrayStride 4\n",
    ),
}
"""For each op: the one that is serialized, and a substitution in SPIR-V's assembly."""

THROUGH_IREE = (
    *("arith.convertf", "arith.maximumnumf", "arith.minimumnumf", "arith.subui_extended"),
    "vector.step",
)


def on_lavapipe(jobs: Sequence[Calls], table: OpTable[OpDef]) -> list[Rows | str]:
    """Each job has one kind of op with an entry in `INSTRUCTIONS`."""
    disguised = [replace(job, placed=_disguised(job.placed, table)) for job in jobs]
    binaries = zip(jobs, vulkan.binaries_of(disguised, table), strict=True)
    patched = then(lambda pairs: [_patched(*x) for x in pairs], [_paired(*x) for x in binaries])
    return vulkan.run_binaries(jobs, patched)


def _paired(job: Calls, binary: bytes | str) -> tuple[Calls, bytes] | str:
    return binary if isinstance(binary, str) else (job, binary)


def _disguised(placed: Placed, table: OpTable[OpDef]) -> Placed:
    def other(op: Operation, parent: Operation | None) -> list[Operation]:
        if op.name not in INSTRUCTIONS:
            return [op]
        name = INSTRUCTIONS[op.name][0]
        attributes = {"indices": (0,)} if name == "spirv.CompositeExtract" else op.attributes
        results = op.results or (Value(I32),)
        return [replace(op, name=name, attributes=attributes, results=results)]

    return replace(placed, function=rewritten(placed.function, other))


def _patched(job: Calls, binary: bytes) -> bytes | str:
    [name] = {op.name for op in job.placed.walk()} & INSTRUCTIONS.keys()
    text = run([find("spirv-dis", "spirv-tools"), "-"], binary).stdout.decode()
    text, count = re.subn(*INSTRUCTIONS[name][1:], text)
    assert count, f"no instruction stands for {name}"
    command = [find("spirv-as", "spirv-tools"), "--target-env", "vulkan1.2", "-o", "-", "-"]
    done = run(command, text.encode())
    return done.stdout if done.status == 0 else failure(done)


def on_runner(jobs: Sequence[Calls], table: OpTable[OpDef]) -> list[Rows | str]:
    """With a table in which those ops are spelled as what iree-opt makes of them."""
    custom = Custom(lambda parser: None, lambda writer, op: _lowered(writer, op, table))
    spelling = Spelling("scf.execute_region", custom, borrowed=True)
    entries = (replace(table.ops[name], spellings=(spelling,)) for name in THROUGH_IREE)
    return runner.execute(jobs, OpTable.of([*table.ops.values(), *entries]))


def _is_llvm_type(type: Type) -> bool:
    is_flat = isinstance(type, VectorType) and len(type.shape) == 1
    return element_of(type) != INDEX and (is_flat or element_of(type) == type)


def _lowered(writer: Writer, op: Operation, table: OpTable[OpDef]) -> str:
    types = [result.type for result in op.results]
    if not all(map(_is_llvm_type, (*op.operand_types, *types))):
        raise Unspellable(f"{op.name} on {op.type}")
    function = replace(function_of([op], op.results, table), visibility="private")
    tool = find("iree-opt", "python3-pip; pip install iree-base-compiler")
    text = print_module(Module((function,)), table, NEWEST)
    done = run([behind_launcher(tool) or tool, "--iree-convert-to-llvm"], text.encode())
    assert done.status == 0, done.stderr
    body, returned = re.search(
        r"llvm\.func [^\n]*\n(.*)llvm\.return (%\w+ : [^\n]*)", done.stdout.decode(), re.DOTALL
    ).groups()
    body += "".join(
        f"%part{n} = llvm.extractvalue {returned.replace(' :', f'[{n}] :', 1)}\n"
        for n in range(len(types) if len(types) > 1 else 0)
    )
    parts = ", ".join(f"%part{n}" for n in range(len(types))) if types[1:] else returned.split()[0]
    listed = ", ".join(map(str, types))
    body = f"{body}scf.yield {parts} : {listed}".replace("%", "%new")
    body = re.sub(r"%newarg(\d+)", lambda x: writer(function.arguments[int(x[1])]), body)
    # LLVM 22 has these intrinsics, but its dialect has no op for them.
    body = re.sub(r"llvm\.intr\.(m..imumnum)", r'llvm.call_intrinsic "llvm.\1"', body)
    return f"-> ({listed}) {{\n{body}\n}}"
