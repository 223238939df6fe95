"""Many small programs as the functions of one module, which a tool lowers ten times faster.

One failure empties a module's output, so whatever is not lowered here is tried on its own.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, islice

from verify.dialects.memref.atomics import renumbered
from verify.ir.attributes import spell
from verify.ir.errors import ReadError, Unspellable
from verify.ir.program import Function, Item, Module, Placed
from verify.ir.text.printer import Printer, print_module
from verify.ir.text.reader import read
from verify.ir.text.syntax import OpTable
from verify.records import frozen
from verify.rewriters.program import Program
from verify.semantics.definition import OpDef
from verify.tools.mlir_opt import actions
from verify.tools.mlir_opt.compiler import Compiler
from verify.tools.mlir_opt.compiling import try_all
from verify.tools.mlir_opt.scripts import BY_PASSES

_MIN_PROGRAMS = 10  # With fewer, the risk of one more start of the tool outweighs the saving.
_MIN_AFTER_A_FAILURE = 20  # Then that start is nearly certain.
_PER_MODULE = (64, 5, 5)  # At each try. One failure costs a module, and a module ten functions.


@frozen
class Merged:
    """A function that was lowered among others, under another name."""

    function: Function
    text: str

    def placed(self, program: Program) -> Placed:
        return Placed(self.function, (Module((), program.placed.modules[0].attributes),))

    def own_text(self, program: Program, version: int) -> str:
        function, name = self.function, program.placed.function.name
        has_aliases = self.text.startswith(("#", "!"))  # The written text may need them.
        if name.isascii() and name.isidentifier() and not has_aliases:
            written = self.text[slice(*function.span)]
            alone = replace(
                function, verbatim=written.replace(f"@{function.name}(", f"@{name}(", 1)
            )
        else:
            alone = replace(function, name=name)
        module = Module((alone,), program.placed.modules[0].attributes)
        return print_module(module, program.table, version, wrapped=True)


def lower_merged(programs: Sequence[Program], compiler: Compiler, passes: str) -> dict[int, Merged]:
    """By number. A module that fails is split, without the functions that the errors name."""
    is_apt = len(programs) >= _MIN_PROGRAMS and not actions.counts_tries(passes)
    groups = _groups(programs, compiler, passes) if is_apt else []
    done: dict[int, Merged] = {}
    for size in _PER_MODULE:
        least = _MIN_PROGRAMS if size == _PER_MODULE[0] else _MIN_AFTER_A_FAILURE
        if sum(len(group.functions) for group in groups) < least:
            break
        parts = [part for group in groups for part in group.parts(size)]
        replies, groups = try_all(compiler, [part.text() for part in parts], passes), []
        for part, reply in zip(parts, replies, strict=True):
            if reply.text:
                done.update(part.lowered(reply.text))
                continue
            rest = part.without(reply.lines)
            is_vague = reply.death or part.module.scripts  # Their errors name no function.
            if rest.functions != part.functions or (is_vague and size > _PER_MODULE[-1]):
                groups.append(rest)
    return done


@frozen
class _Group:
    module: Module  # With nothing but its script, if it has one.
    functions: dict[int, str]  # Printed, and named after their numbers.
    table: OpTable[OpDef]
    version: int

    def text(self) -> str:
        module = replace(self.module, items=(*self.functions.values(), *self.module.items))
        return print_module(module, self.table, self.version)

    def parts(self, size: int) -> Iterator["_Group"]:
        functions = iter(self.functions.items())
        while some := dict(islice(functions, size)):
            yield replace(self, functions=some)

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
        is_whole = len(output.items) == len(self.functions) + len(self.module.items)
        for number in self.functions if is_whole else ():
            function = output.function_named.get(f"f{number}")
            if function and function.has_body and not function.error:
                yield number, Merged(function, text)


def _groups(programs: Sequence[Program], compiler: Compiler, passes: str) -> list[_Group]:
    """Programs that are one plain function, by what else their module has."""
    table = programs[0].table
    printer = Printer(table, compiler.version)
    modules: dict[object, Module] = {}
    functions: dict[object, dict[int, str]] = defaultdict(dict)
    for number, program in enumerate(programs):
        top, function = program.placed.modules[0], program.placed.function
        first, *others = top.items
        is_alone = first is function and all(_is_our_script(x, passes, table) for x in others)
        if is_alone and not (function.verbatim or function.callees or top.aliases):
            try:
                lines = printer.function(function, name=f"f{number}")
            except Unspellable:
                continue
            key = spell(top.attributes), len(others)
            functions[key][number] = "\n".join(lines)
            if key not in modules:
                modules[key] = Module(tuple(others), top.attributes)
    return [_Group(modules[key], functions[key], table, compiler.version) for key in modules]


def _is_our_script(item: Item, passes: str, table: OpTable[OpDef]) -> bool:
    """Ours treat each function apart. Another may look at them together, or at their names."""
    if not (passes in BY_PASSES and isinstance(item, Module)) or any(item.functions()):
        return False
    return print_module(item, table).split() == BY_PASSES[passes].text.split()
