"""Asking spirv-val about a lowered function. It knows rules that mlir-opt does not check."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import cache

from verify.ir.errors import Unspellable
from verify.ir.program import Function, Operation, Placed, Value
from verify.ir.text.printer import print_module
from verify.ir.text.syntax import DEFAULT_VERSION, OpSyntax, OpTable
from verify.tools.excerpts import inputs_of
from verify.tools.process import find, run
from verify.tools.spirv_module import CAST, serialize, spirv_function, spirv_module, translator

_VCE = re.compile(r"vce<\s*(v\d\.\d)\s*,\s*\[([^\]]*)\]\s*,\s*\[([^\]]*)\]")


def require_validator() -> None:
    """Raises `ToolError` when a program that validation needs is missing."""
    find("spirv-val", "spirv-tools")
    version = translator(DEFAULT_VERSION)
    find(f"mlir-translate-{version}", f"mlir-{version}-tools")


def validate(
    placed: Placed, table: OpTable[OpSyntax], target_env: str, version: int = DEFAULT_VERSION
) -> str | None:
    """The complaint; None for a valid function, and for one that is not wholly SPIR-V."""
    return validate_all([(placed, target_env)], table, version)[0]


def validate_all(
    functions: Sequence[tuple[Placed, str]],
    table: OpTable[OpSyntax],
    version: int = DEFAULT_VERSION,
) -> list[str | None]:
    """`validate` for functions with their target environments, in one run of mlir-translate."""
    version, newest = translator(version), translator(DEFAULT_VERSION)
    texts, retry = {}, []
    for number, (placed, target_env) in enumerate(functions):
        header, wrapped = _header(target_env), _wrapped(placed, table)
        if wrapped and header and _is_valid_when_empty(header):
            module = replace(spirv_module(wrapped, header), aliases=placed.modules[0].aliases)
            try:
                texts[number] = print_module(module, table, version)
            except Unspellable:
                retry.append(number)
    complaints: defaultdict[int, str | None] = defaultdict(lambda: None)
    for number, binary in zip(texts, serialize(list(texts.values()), version), strict=True):
        if isinstance(binary, bytes):
            complaints[number] = complaint(binary)
        elif version != newest:  # What an old serializer lacks is no fault of the lowering.
            retry.append(number)
        elif version == DEFAULT_VERSION and not any(
            f.verbatim for f in functions[number][0].with_callees()
        ):
            # Text that was not read may need a global that is left out here.
            complaints[number] = f"mlir-translate-{version} cannot serialize it: {binary}"
    if retry and version != newest:
        again = validate_all([functions[number] for number in retry], table, newest)
        complaints.update(zip(retry, again, strict=True))
    return [complaints[number] for number in range(len(functions))]


def complaint(binary: bytes, *flags: str) -> str | None:
    """What spirv-val has against a binary, in one line."""
    done = run([find("spirv-val", "spirv-tools"), *flags, "-"], binary)
    words = re.search(r"error: (?:line )?(?:\d+: )?(.*)", done.stderr, re.DOTALL)
    if done.status != 1 or words is None:
        return None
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
    version = translator(DEFAULT_VERSION)
    [binary] = serialize([print_module(spirv_module((), header), OpTable.of(()), version)], version)
    return isinstance(binary, bytes) and complaint(binary) is None


def _wrapped(placed: Placed, table: OpTable[OpSyntax]) -> list[Function]:
    """The function and its callees as `spirv.func`s, or nothing."""
    functions = placed.with_callees()
    wrapped = []
    for function in functions:
        kept = _spirv_ops(function)
        if not kept or function.error:
            return []
        if function.verbatim or any(op.unmodelled for op in kept):
            if function.kind != "spirv.func" or len(kept) < len(function.body.entry.ops):
                return []
            wrapped.append(function)
            continue
        # What comes out of a cast is given from outside. A `func.func` may have arguments and
        # results that SPIR-V could not, and those are no part of the lowering.
        own = function.arguments if function.kind == "spirv.func" else ()
        arguments = tuple(dict.fromkeys(own + inputs_of(kept)))
        if len(functions) > 1 and (arguments != own or kept[-1] is not function.body.entry.ops[-1]):
            return []
        wrapped.append(spirv_function(function.name, arguments, kept, table))
    return wrapped


def _spirv_ops(function: Function) -> list[Operation]:
    """Its SPIR-V ops, if all else is a cast, a return or unused."""
    kept = []
    needed: set[Value] = set()
    for op in reversed(function.body.entry.ops):
        is_glue = op.name in (CAST, "func.return", "gpu.return")
        if op.dialect == "spirv" or op.name == "^block":
            kept.append(op)
        elif op.results and needed.isdisjoint(op.results):
            continue
        elif not is_glue:
            return []
        needed.update(op.operands)
    return kept[::-1]
