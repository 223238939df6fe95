"""Putting functions into a `spirv.module`, and turning that into a binary."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

from verify.ir.program import Function, Item, Module, Operation, Region, Value
from verify.ir.text.syntax import DEFAULT_VERSION, NEWEST, OLDEST, OpSyntax, OpTable
from verify.tools.batches import failure, in_batches, joined
from verify.tools.process import run
from verify.tools.toolchain import locate, require

CAST = "builtin.unrealized_conversion_cast"

_HEADER = re.compile(rb"(?=\x03\x02\x23\x07\x00.\x01\x00(?:\x16\x00|..\x16\x00))", re.DOTALL)
"""SPIR-V's magic number, a version, and MLIR's number as a generator."""


def spirv_function(
    name: str, arguments: Sequence[Value], ops: Sequence[Operation], table: OpTable[OpSyntax]
) -> Function:
    """A `spirv.func` of the ops. It returns nothing, unless the last op says otherwise."""
    body = [replace(op, unread={}) for op in ops]
    if not body or not body[-1].is_terminator:
        body.append(table.create("spirv.Return", (), ()))
    return Function(name, Region.of(arguments, body), body[-1].operand_types, "spirv.func")


def spirv_module(items: Iterable[Item], header: str) -> Module:
    return Module((Module(tuple(items), kind="spirv.module", header=header),))


def translator(version: int) -> int:
    """The version whose mlir-translate is used: the one asked for, else the newest installed."""
    for each in (version, *range(NEWEST, OLDEST - 1, -1)):
        if locate("mlir-translate", each):
            return each
    return version


def serialize(modules: Sequence[str], version: int = DEFAULT_VERSION) -> list[bytes | str]:
    """For the text of each module, its binary, or mlir-translate's complaint."""
    command = [require("mlir-translate", version), "--serialize-spirv"]
    command += ["--split-input-file", *(["--no-implicit-module"] if version >= 16 else [])]

    def attempt(batch: Sequence[str]) -> Sequence[bytes | str] | str:
        done = run(command, joined(batch))
        # Newer versions put a line break between two binaries.
        binaries = [part[: len(part) // 4 * 4] for part in _HEADER.split(done.stdout)[1:]]
        return binaries if done.status == 0 and len(binaries) == len(batch) else failure(done)

    return in_batches(attempt, modules)
