"""Small functions that exercise each op, cut out of the programs that the strategies generate."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, zip_longest
from pathlib import Path

from oracles.comparison import Trial
from strategies.generation import OPS, generate
from verify.ir.errors import Unsupported
from verify.ir.program import Function, Operation, Placed, Value
from verify.ir.text.reader import read
from verify.ir.text.syntax import OpTable
from verify.ir.types import INDEX, element_of
from verify.semantics.definition import OpDef
from verify.tools.excerpts import function_of
from verify.tools.jobs import lanes_of

_WRITTEN = """
func.func @dynamic_splat(%x: f32, %size: i8, %at: index) -> (f32, index) {
  %n = arith.index_castui %size : i8 to index
  %t = tensor.splat %x[%n] : tensor<2x?xf32>
  %e = tensor.extract %t[%at, %at] : tensor<2x?xf32>
  %d = tensor.dim %t, %at : tensor<2x?xf32>
  return %e, %d : f32, index
}
func.func @dynamic_slices(%t: tensor<7xi32>, %at: index, %n: index, %step: index) -> tensor<7xi32> {
  %any = tensor.cast %t : tensor<7xi32> to tensor<?xi32>
  %part = tensor.extract_slice %any[%at] [%n] [%step] : tensor<?xi32> to tensor<?xi32>
  %r = tensor.insert_slice %part into %t[%step] [%n] [2] : tensor<?xi32> into tensor<7xi32>
  return %r : tensor<7xi32>
}
func.func @elements(%v: vector<3xi8>, %from: index, %to: index) -> vector<3xi8> {
  %e = vector.extractelement %v[%from : index] : vector<3xi8>
  %r = vector.insertelement %e, %v[%to : index] : vector<3xi8>
  return %r : vector<3xi8>
}
spirv.func @variables(%v: vector<4xi32>, %x: i32, %i: i32) -> vector<4xi32> "None" {
  %p = spirv.Variable : !spirv.ptr<vector<4xi32>, Function>
  spirv.Store "Function" %p, %v : vector<4xi32>
  %q = spirv.AccessChain %p[%i]
    : !spirv.ptr<vector<4xi32>, Function>, i32 -> !spirv.ptr<i32, Function>
  spirv.Store "Function" %q, %x : i32
  spirv.FunctionCall @twice(%p) : (!spirv.ptr<vector<4xi32>, Function>) -> ()
  %r = spirv.Load "Function" %p : vector<4xi32>
  spirv.ReturnValue %r : vector<4xi32>
}
spirv.func @twice(%p: !spirv.ptr<vector<4xi32>, Function>) "None" {
  %old = spirv.Load "Function" %p : vector<4xi32>
  %new = spirv.IAdd %old, %old : vector<4xi32>
  spirv.Store "Function" %p, %new : vector<4xi32>
  spirv.Return
}
"""
"""Ops that show their meaning only together. Each function is a trial of all its ops."""


def trials(table: OpTable[OpDef], names: Iterable[str], seed: int, count: int) -> list[Trial]:
    """About `count` for each op, with as many different attributes and types as were drawn."""
    names = list(names)
    found = [each for each in _written(table) if each.name in names]
    for name in names:
        if name in OPS:
            version = max(each.until for each in table.ops[name].spellings if not each.borrowed)
            cases = generate(seed, 3 * count, ops=[name], version=version)
            programs = (next(read(case.text, table).functions()) for case in cases)
            found += _varied(name, programs, table)[:count]
    return found + [Trial(each.name, each.placed, 32) for each in found if _has_index(each.placed)]


def _written(table: OpTable[OpDef]) -> Iterator[Trial]:
    for placed in read(_WRITTEN, table).functions():
        if _can_be_called(placed.function):
            ops = (op for function in placed.with_callees() for op in function.walk())
            yield from (Trial(name, placed) for name in dict.fromkeys(op.name for op in ops))
    for placed in read(Path(__file__).with_name("shaped.mlir").read_text(), table).functions():
        yield from (Trial(name, placed) for name in placed.function.attributes["tries"].split())


def _varied(name: str, programs: Iterable[Placed], table: OpTable[OpDef]) -> list[Trial]:
    """Each use of the op on its own. Those with new attributes come first."""
    uses: dict[str, dict[object, Trial]] = {}
    for program in programs:
        for op in (each for each in program.function.walk() if each.name == name):
            apart = replace(op, operands=tuple(map(Value, op.operand_types)))
            function = function_of([apart], op.results, table)
            if _can_be_called(function):
                trial = Trial(name, Placed(function, program.modules))
                uses.setdefault(_attributes(op), {})[op.operand_types, op.type] = trial
    rounds = zip_longest(*(group.values() for group in uses.values()))
    return [trial for trial in chain.from_iterable(rounds) if trial]


def _attributes(op: Operation) -> str:
    return str([sorted(x) if isinstance(x, frozenset) else x for x in op.attributes.values()])


def _can_be_called(function: Function) -> bool:
    try:
        lanes_of([argument.type for argument in function.arguments])
        return bool(lanes_of(function.result_types))
    except Unsupported:
        return False


def _has_index(placed: Placed) -> bool:
    """Among scalars alone: the runner has a 32-bit index only for those."""
    types = [value.type for op in placed.function.walk() for value in op.operands + op.results]
    return INDEX in types and all(element_of(type) == type for type in types)
