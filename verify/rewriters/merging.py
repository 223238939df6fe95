"""Many small programs as the functions of one module, which a tool lowers ten times faster.

One failure empties a module's output, so whatever is not lowered here is tried on its own.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, islice

from verify.dialects.memref.atomics import renumbered
from verify.ir.errors import ReadError, Unspellable
from verify.ir.program import Function, Module, Placed
from verify.ir.text.printer import Printer, print_module
from verify.ir.text.reader import read
from verify.ir.text.syntax import OpTable
from verify.records import frozen
from verify.rewriters.program import Program
from verify.semantics.definition import OpDef
from verify.tools.mlir_opt.compiler import Compiler
from verify.tools.mlir_opt.compiling import try_all

_MIN_PROGRAMS = 40  # With fewer, one more start of the tool costs more than it saves.
_PER_MODULE = 64  # One failure costs a module, and each module costs as much as ten functions.
_ATTEMPTS = 2


@frozen
class Merged:
    """A function that was lowered among others, under another name."""

    function: Function
    text: str

    def placed(self, program: Program) -> Placed:
        return Placed(self.function, (Module((), program.placed.modules[0].attributes),))

    def own_text(self, program: Program, version: int) -> str:
        function, name = self.function, program.placed.function.name
        if name.isascii() and name.isidentifier():
            written = self.text[slice(*function.span)]
            alone = replace(
                function, verbatim=written.replace(f"@{function.name}(", f"@{name}(", 1)
            )
        else:
            alone = replace(function, name=name)
        module = Module((alone,), program.placed.modules[0].attributes)
        return print_module(module, program.table, version, wrapped=True)


def lower_merged(programs: Sequence[Program], compiler: Compiler, passes: str) -> dict[int, Merged]:
    """By number. After a failure, the functions that the errors name are left out."""
    groups = _groups(programs, compiler) if len(programs) >= _MIN_PROGRAMS else []
    done: dict[int, Merged] = {}
    for _ in range(_ATTEMPTS):
        replies = try_all(compiler, [group.text() for group in groups], passes)
        again = []
        for group, reply in zip(groups, replies, strict=True):
            if reply.text:
                done.update(group.lowered(reply.text))
            elif (rest := group.without(reply.lines)).functions not in ({}, group.functions):
                again.append(rest)
        # A conversion stops at its first error. If it failed on every module, more are to come.
        is_hopeless = "to-spirv" in passes and len(groups) > 1 and not done
        groups = [] if is_hopeless else again
    return done


@frozen
class _Group:
    module: Module
    functions: dict[int, str]  # Printed, and named after their numbers.
    table: OpTable[OpDef]
    version: int

    def text(self) -> str:
        module = replace(self.module, items=tuple(self.functions.values()))
        return print_module(module, self.table, self.version)

    def without(self, lines: Sequence[int]) -> "_Group":
        first = 1 + bool(self.module.attributes)
        sizes = (text.count("\n") + 1 for text in self.functions.values())
        starts = list(accumulate(sizes, initial=first))
        spans = zip(self.functions.items(), starts, starts[1:], strict=False)
        kept = {n: text for (n, text), a, b in spans if not any(a <= line < b for line in lines)}
        return replace(self, functions=kept)

    def lowered(self, text: str) -> Iterator[tuple[int, Merged]]:
        text = renumbered(text, self.version)
        try:
            output = read(text, self.table)
        except ReadError:
            return
        for number in self.functions if len(output.items) == len(self.functions) else ():
            function = output.function_named.get(f"f{number}")
            if function and function.has_body and not function.error:
                yield number, Merged(function, text)


def _groups(programs: Sequence[Program], compiler: Compiler) -> list[_Group]:
    """Programs that are one plain function, by the attributes of their module."""
    table = programs[0].table
    printer = Printer(table, compiler.version)
    modules: dict[str, Module] = {}
    functions: dict[str, dict[int, str]] = defaultdict(dict)
    for number, program in enumerate(programs):
        top, function = program.placed.modules[0], program.placed.function
        calls = any(op.callee for op in function.walk())
        if top.items == (function,) and not (function.verbatim or calls or top.aliases):
            key = str(top.attributes)
            try:
                lines = printer.function(replace(function, name=f"f{number}"))
                functions[key][number] = "\n".join(list(lines))
            except Unspellable:
                continue
            modules.setdefault(key, Module((), top.attributes))
    groups = []
    for key, module in modules.items():
        printed = iter(functions[key].items())
        while some := dict(islice(printed, _PER_MODULE)):
            groups.append(_Group(module, some, table, compiler.version))
    return groups
