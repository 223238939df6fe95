"""A program holds the transform script that its passes run, so a finding needs no other file."""

from dataclasses import replace
from functools import cache

from verify.ir.program import Item, Module, Placed
from verify.ir.text.reader import read
from verify.ir.text.syntax import OpTable
from verify.rewriters.program import Program
from verify.semantics.definition import OpDef
from verify.tools.mlir_opt.scripts import BY_PASSES
from verify.tools.mlir_opt.writing import has_script


def with_script(program: Program, passes: str) -> Program:
    """As it is, unless the passes run a script of ours and it has none."""
    top = program.placed.modules[0]
    if passes not in BY_PASSES or top.scripts:
        return program
    return _holding(program, (*top.items, _script(passes, program.table)))


def without_script(text: str, table: OpTable[OpDef], version: int) -> str:
    if not has_script(text):
        return text
    program = Program.read(text, table)
    top = program.placed.modules[0]
    return _holding(program, tuple(x for x in top.items if x not in top.scripts)).shown(version)


@cache
def _script(passes: str, table: OpTable[OpDef]) -> Module:
    [script] = read(f"module {{\n{BY_PASSES[passes].text}}}", table).scripts
    return script


def _holding(program: Program, items: tuple[Item, ...]) -> Program:
    top, *inner = program.placed.modules
    placed = Placed(program.placed.function, (replace(top, items=items), *inner))
    return replace(program, placed=placed)
