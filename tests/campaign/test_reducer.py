"""A failure ends at the same smallest program, wherever it began."""

import re

import pytest

from strategies.environments import TARGETS
from strategies.generation import generate
from verify.campaign.triage.reducer.search import Effort, shrink
from verify.dialects.table import standard_table
from verify.rewriters.program import Program

SLICE = "vector.extract_strided_slice"


def shrunk(text, pattern, batches=None):
    def failing(batch):
        (batches if batches is not None else []).append(batch)
        return [bool(re.search(pattern, program.text())) for program in batch]

    program = Program.read(text, standard_table())
    return shrink(program, failing, Effort(15, 64), environments=list(TARGETS)).text()


def body(text):
    return [line.partition(" = ")[2] for line in text.splitlines() if line.lstrip()[0] == "%"]


@pytest.mark.parametrize(
    ("ops", "pattern", "smallest"),
    [
        (["arith.remsi", "arith.extsi", "arith.addi"], "remsi", ["arith.remsi %arg0, %arg1 : i32"]),
        (["scf.for", "scf.if", "arith.remsi"], "remsi", ["arith.remsi %arg0, %arg1 : i32"]),
        (
            ["splat", SLICE],
            r"slice.* to vector<3xf16>",
            [
                f"{SLICE} %arg0 {{offsets = [0], sizes = [3], strides = [1]}} "
                ": vector<3xf16> to vector<3xf16>"
            ],
        ),
        (
            ["splat", SLICE, "vector.shuffle"],
            r"offsets = \[[1-9]",
            [
                f"{SLICE} %arg0 {{offsets = [1], sizes = [1], strides = [1]}} "
                ": vector<2xi32> to vector<1xi32>"
            ],
        ),
        (
            ["arith.muli", "arith.xori", "arith.subi"],
            r"(?s)(%\d+) = arith.muli.*subi \1,",
            ["arith.muli %arg0, %arg1 : i32", "arith.subi %0, %arg2 : i32"],
        ),
        (
            ["spirv.IAddCarry", "spirv.CompositeExtract", "spirv.Not"],
            r"(?s)(%\d+) = spirv.Constant (dense<)?0\b.*IAddCarry %\w+, \1 ",
            ["spirv.Constant 0 : i32", "spirv.IAddCarry %arg0, %0 : !spirv.struct<(i32, i32)>"],
        ),
    ],
)
def test_cases_shrink_to_one_program_in_few_calls(ops, pattern, smallest):
    cases = [case for case in generate(1, 400, ops=ops) if re.search(pattern, case.text)][:3]
    assert cases
    for case in cases:
        batches = []
        assert body(shrunk(case.text, pattern, batches)) == smallest, case.text
        assert len(batches) <= 10


@pytest.mark.parametrize("ops", [None, ["scf", "cf", "memref", "affine", "vector"], ["gpu"]])
def test_any_program_shrinks_to_any_one_of_its_ops(ops):
    for case in generate(2, 12, ops=ops):
        if not any(op.startswith("spirv.") for op in case.ops):
            text = shrunk(case.text, re.escape(case.ops[-1]) + r"\b")
            assert len(Program.read(text, standard_table()).placed.function.body.entry.ops) <= 3, (
                text
            )


def test_a_program_stays_when_nothing_smaller_fails():
    for case in generate(3, 4):
        assert shrunk(case.text, "nothing") == Program.read(case.text, standard_table()).text()


def test_branches_and_calls_go():
    text = """func.func @f(%c: i1, %a: i32) -> i32 {
      %m = arith.muli %a, %a : i32
      cf.cond_br %c, ^one(%m : i32), ^other
    ^one(%x: i32):
      %r = func.call @g(%x) : (i32) -> i32
      return %r : i32
    ^other:
      return %a : i32
    }
    func.func private @g(%y: i32) -> i32 {
      %z = arith.xori %y, %y : i32
      %s = arith.subi %z, %y : i32
      return %s : i32
    }"""
    small = shrunk(text, r"(?s)muli.*subi")
    assert [op.split()[0] for op in body(small)] == ["arith.muli", "arith.subi"]
    assert "^" not in small and "@g" not in small


def test_a_kernel_keeps_only_the_memory_that_it_needs():
    text = """gpu.module @kernels {
      gpu.func @f(%o: memref<8xi32>) workgroup(%v: memref<2xi8, 3>, %w: memref<4xi8, 3>) kernel {
        %t = gpu.thread_id x
        %x = memref.load %v[%t] : memref<2xi8, 3>
        memref.store %x, %w[%t] : memref<4xi8, 3>
        gpu.return
      }
    }"""
    small = shrunk(text, r"(?s)workgroup.*memref.store")
    assert re.search(r"workgroup\(%\w+ ?: memref<2xi32, 3>\)", small) and not body(small)


def test_an_edit_that_breaks_a_typing_rule_is_never_printed():
    text = """func.func @f(%a: i32, %b: i32) -> i32 {
      cf.switch %a : i32, [default: ^other, 3: ^three]
    ^three:
      return %b : i32
    ^other:
      return %a : i32
    }"""
    assert re.search(r"cf.switch %\w+ : i32, \[default: \^\w+, 0: ", shrunk(text, "cf.switch"))
