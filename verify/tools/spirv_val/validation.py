"""Asking spirv-val about a lowered function. It knows rules that mlir-opt does not check."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from typing import NamedTuple

from verify.ir.errors import Unspellable
from verify.ir.program import Placed
from verify.ir.text.printer import print_module
from verify.ir.text.syntax import DEFAULT_VERSION, OpSyntax, OpTable
from verify.tools.batches import failure
from verify.tools.process import ToolError, find, run
from verify.tools.spirv_module import serialize, spirv_module, translator
from verify.tools.spirv_val.wrapping import as_spirv

_PLAINEST_HEADER = "Logical GLSL450 requires #spirv.vce<v1.0, [Shader, Linkage], []>"
_VCE = re.compile(r"vce<\s*(v\d\.\d)\s*,\s*\[([^\]]*)\]\s*,\s*\[([^\]]*)\]")


class Skipped(NamedTuple):
    why: str


_UNSERIALIZED = Skipped("the installed mlir-translate cannot serialize the target")


def require_validator() -> None:
    """Raises `ToolError` when a program that validation needs is missing, or does not work."""
    find("spirv-val", "spirv-tools")
    if objection := _objection_to_empty(_PLAINEST_HEADER):
        raise ToolError(f"cannot validate even an empty module: {objection}")


def examine(
    functions: Sequence[tuple[Placed, str]], table: OpTable[OpSyntax], version: int
) -> list[str | Skipped | None]:
    """For each, the complaint, or None if it is valid. They share one run of mlir-translate."""
    version, usual = translator(version), translator(DEFAULT_VERSION)
    answers = [_module_text(*each, table, version) for each in functions]
    texts = {number: text for number, text in enumerate(answers) if isinstance(text, str)}
    found: dict[int, str | Skipped | None] = dict(enumerate(answers))
    for number, binary in zip(texts, serialize(list(texts.values()), version), strict=True):
        is_read = not any(each.verbatim for each in functions[number][0].with_callees())
        if isinstance(binary, bytes):
            found[number] = complaint(binary)
        elif version >= DEFAULT_VERSION and is_read:
            found[number] = f"mlir-translate-{version} cannot serialize it: {binary}"
        else:  # Neither an old serializer nor what unread text refers to is the lowering's fault.
            found[number] = _UNSERIALIZED
    retry = [number for number in found if found[number] is _UNSERIALIZED]
    if retry and version < usual:
        found.update(zip(retry, examine([functions[n] for n in retry], table, usual), strict=True))
    return list(found.values())


def _module_text(
    placed: Placed, target_env: str, table: OpTable[OpSyntax], version: int
) -> str | Skipped:
    header, items = _header(target_env), as_spirv(placed, table)
    if not items:
        return Skipped("the target is not wholly SPIR-V")
    if not header or not _is_valid_when_empty(header):
        return Skipped("spirv-val does not take the environment")
    module = replace(spirv_module(items, header), aliases=placed.modules[0].aliases)
    try:
        return print_module(module, table, version)
    except Unspellable:
        return _UNSERIALIZED


def complaint(binary: bytes, *flags: str) -> str | None:
    """What spirv-val has against a binary, in one line. Raises `ToolError` if it cannot say."""
    done = run([find("spirv-val", "spirv-tools"), *flags, "-"], binary)
    words = re.search(r"error: (?:line )?(?:\d+: )?(.*)", done.stderr, re.DOTALL)
    if done.status == 0:
        return None
    if done.status != 1 or words is None:
        raise ToolError(f"spirv-val cannot run: {failure(done) or f'exit status {done.status}'}")
    lines = [line.strip() for line in words[1].splitlines() if line.strip()]
    return "spirv-val: " + ", in ".join(line[:200].rstrip(".") for line in lines[:2])


def _header(target_env: str) -> str | None:
    found = _VCE.search(target_env)
    if found is None:
        return None
    # With Linkage, a module needs no entry point.
    capabilities = dict.fromkeys([*re.findall(r"\w+", found[2]), "Linkage"])
    if "Kernel" in capabilities and "Shader" not in capabilities:
        models = "Physical64 OpenCL" if "Addresses" in capabilities else "Logical OpenCL"
    else:
        capabilities["Shader"] = None  # Either memory model needs it.
        models = "Logical Vulkan" if "VulkanMemoryModel" in capabilities else "Logical GLSL450"
    return f"{models} requires #spirv.vce<{found[1]}, [{', '.join(capabilities)}], [{found[3]}]>"


@cache
def _is_valid_when_empty(header: str) -> bool:
    """An environment that is itself refused, such as one too new, says nothing of a function."""
    return not _objection_to_empty(header)


def _objection_to_empty(header: str) -> str | None:
    version = translator(DEFAULT_VERSION)
    [binary] = serialize([print_module(spirv_module((), header), OpTable.of(()), version)], version)
    return complaint(binary) if isinstance(binary, bytes) else f"mlir-translate fails: {binary}"
