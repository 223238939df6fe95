"""Reading a compiler's log of the patterns that it tries."""

from pathlib import Path

import pytest
from support.helpers import mlir_opt

from verify.tools.mlir_opt import actions
from verify.tools.mlir_opt.compiler import Compiler

ADD = """func.func @add(%a: i32) -> i32 {
  %c = arith.constant 1 : i32
  %0 = arith.addi %a, %c : i32
  %1 = arith.addi %0, %c : i32
  return %1 : i32
}
"""
NOTHING = "func.func @nothing() {\n  return\n}\n"
CRASH = (Path(__file__).parents[1] / "findings/umod-chain-zero.mlir").read_text()


@pytest.mark.parametrize("version", [19, 22, 24])
def test_each_text_has_its_own_tries(version):
    compiler = Compiler(mlir_opt(version), 30)
    nothing, bad, add = actions.logged(compiler, [NOTHING, "bad\n", ADD], "--cse --canonicalize")
    assert (nothing.tries, bad) == ((), actions.Actions())
    assert "@nothing" in nothing.output and "constant 2" in add.output
    on_each = [each.is_last for each in add.tries if each.pattern == "AddIAddConstant"]
    assert on_each[:2] == [False, True]
    assert {(each.op, each.step, each.is_greedy) for each in add.tries} == {("arith.addi", 1, True)}


def test_a_conversion_names_its_patterns_without_namespaces():
    [add] = actions.logged(Compiler(mlir_opt(), 30), [ADD], "--convert-arith-to-spirv")
    assert add.tries[-1].pattern == "ElementwiseArithOpPattern<arith::AddIOp, spirv::IAddOp>"
    assert not add.tries[-1].is_greedy


def test_a_crash_costs_only_its_text_and_names_its_pattern():
    compiler = Compiler(mlir_opt(), 30)
    logs = actions.logged(compiler, [ADD, ADD, CRASH, ADD], "--canonicalize")
    assert [bool(each.output) for each in logs] == [True, True, False, True]
    last = actions.logged_to_the_end(compiler, CRASH, "--canonicalize")
    assert last.pending.pattern == "UModSimplification"


def test_an_old_compiler_has_no_log():
    assert actions.logged(Compiler(mlir_opt(16), 30), [ADD], "--canonicalize") == [
        actions.Actions()
    ]
