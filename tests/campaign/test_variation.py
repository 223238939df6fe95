"""Variants of a program: each kind of change happens, and what comes out is valid."""

import re
import subprocess
from contextlib import suppress

import pytest
from support.helpers import mlir_opt

from strategies.choices import Unfit
from strategies.environments import target_env
from strategies.generation import generate, seeded
from verify.campaign import op_names
from verify.campaign.variation import attributes, constants, operands, splices, types
from verify.campaign.variation.subject import Stock, Subject
from verify.campaign.variation.varying import CHANGES, Parent, vary
from verify.dialects.table import standard_table
from verify.ir.editing import renewed
from verify.ir.program import Module
from verify.ir.text.printer import print_module
from verify.rewriters.program import Program

TABLE = standard_table()
EVERY_OP = frozenset(op_names.available(TABLE, 22))

SUM = """func.func @f(%a: i32, %b: i32) -> i32 {
  %c = arith.constant 5 : i32
  %0 = arith.subi %a, %b : i32
  %1 = arith.addi %0, %c : i32
  return %1 : i32
}"""
SLICE = """func.func @f(%v: vector<4xf32>) -> vector<2xf32> {
  %0 = vector.extract_strided_slice %v {offsets = [1], sizes = [2], strides = [1]}
    : vector<4xf32> to vector<2xf32>
  return %0 : vector<2xf32>
}"""
LOOP = """func.func @f(%m: memref<8xi32>, %x: i32) {
  affine.for %i = 0 to 4 {
    affine.store %x, %m[%i + 1] : memref<8xi32>
  }
  return
}"""
PARALLEL = """func.func @f(%m: memref<8xf32>, %x: f32) {
  affine.parallel (%i) = (0) to (4) {
    affine.store %x, %m[%i * 2] : memref<8xf32>
  }
  return
}"""


def read(text):
    return Program.read(text, TABLE)


def variants(text, count, ops=EVERY_OP):
    found = vary([Parent(read(text), Stock(TABLE, 22, ops), 4)] * (count // 4), seed=1)
    return [variant.text for some in found for variant in some]


EXAMPLES = [
    (splices.extended, SUM, r"(= arith\.(?!constant)\w+ .*\n.*){3}"),
    (splices.extended, LOOP, r"affine.for .*\n.* = "),
    (splices.spliced, SUM, r"(?s)vector.extract_strided_slice|subi.*subi"),
    (splices.doubled, SUM, r"(?s)subi.*subi"),
    (attributes.other_attribute, SUM, r"overflow<nsw>"),
    (attributes.other_attribute, SLICE, r"offsets = \[2\]"),
    (attributes.other_attribute, SLICE, r"sizes = \[3\].* to vector<3xf32>"),
    (attributes.other_attribute, LOOP, r"\[%\d \+ 2\]"),
    (attributes.sibling, SUM, r"arith.(muli|andi|ori|xori)"),
    (constants.other_constant, SUM, r"constant -1 : i32"),
    (types.other_element, SUM, r"constant 5 : i8"),
    (types.other_size, SLICE, r"sizes = \[1\].* to vector<1xf32>"),
    (types.other_size, LOOP, r"memref<\?xi32>"),
    (types.other_shape, SUM, r"dense<5> : vector<"),
    (types.other_layout, LOOP, r"strided<\[2\]"),
    (operands.swapped, SUM, r"subi %1, %0"),
    (operands.reused, SUM, r"subi %0, %0"),
    (operands.made_constant, SUM, r"(?s)constant.*constant"),
    (operands.made_argument, SUM, r"%2: i32"),
    (operands.bypassed, SUM, r"addi %0, %2"),
    (operands.other_results, SUM, r"-> \(i32, i32\)"),
]


def test_each_change_has_an_example():
    assert {change for change, *_ in EXAMPLES} == set(CHANGES)


@pytest.mark.parametrize(("change", "text", "expected"), EXAMPLES)
def test_a_change_reaches(change, text, expected):
    function, texts = read(text).placed.function, []
    stock = Stock(TABLE, 22, EVERY_OP, donors=[read(SUM).placed.function])

    def draw(drawing):
        for _ in range(10):
            with suppress(Unfit):
                new = change(Subject(function, target_env(None), stock, drawing))
                texts.append(print_module(Module((renewed(new),)), TABLE))

    more = seeded(draw, 0)
    assert any(more() or any(re.search(expected, each) for each in texts) for _ in range(20))


@pytest.mark.parametrize("ops", [None, ["scf", "memref", "affine", "cf", "arith"], ["gpu"]])
def test_the_compiler_takes_nearly_every_variant(ops):
    parents = [read(case.text) for case in generate(0, 30, ops=ops)]
    stock = Stock(TABLE, 22, EVERY_OP, donors=[each.placed.function for each in parents])
    found = vary([Parent(each, stock, 3) for each in parents], seed=0)
    texts = [variant.text for some in found for variant in some]
    command = [mlir_opt(), "--split-input-file"]
    run = subprocess.run(command, input="// -----\n".join(texts), text=True, capture_output=True)
    assert len(texts) > 60
    assert run.stdout.count(" @f(") >= 0.93 * len(texts)


def test_variants_depend_on_the_seed_alone():
    assert variants(SUM, 12) == variants(SUM, 12)


def test_a_reduction_keeps_a_kind_that_fits_its_elements():
    reduction = """func.func @f(%v: vector<2xf32>, %a: f32) -> f32 {
      %0 = vector.multi_reduction <minimumf>, %v, %a [0] : vector<2xf32> to f32
      return %0 : f32
    }"""
    texts = "".join(variants(reduction, 120))
    found = re.findall(r"multi_reduction <(\w+)>.*x([a-z]+)\d*> to", texts)
    typed = [(kind, element) for kind, element in found if kind not in ("add", "mul")]
    assert typed
    assert all(kind.endswith("f") == element.endswith("f") for kind, element in typed)


def test_only_the_ops_that_were_asked_for_are_added():
    texts = variants(SUM, 80, frozenset({"arith.xori"}))
    names = set(re.findall(r"arith\.(\w+)", "".join(texts)))
    assert names == {"constant", "subi", "addi", "xori"}


def test_the_addresses_of_a_parallel_loop_stay_so_that_its_trips_cannot_race():
    texts = variants(PARALLEL, 40)
    assert texts
    assert all(text.count("store") == text.count(" * 2]") == 1 for text in texts)


@pytest.mark.filterwarnings("error")
def test_a_parent_that_the_version_cannot_spell_is_no_fault():
    program = Program.read(
        SUM.replace("arith.subi", "arith.mului_extended").replace("%0 =", "%0, %h ="), TABLE
    )
    [variants] = vary([Parent(program, Stock(TABLE, 13, EVERY_OP), 8)], 0)
    assert not any("mului_extended" in each.text for each in variants)
