"""Failures with one cause share a group, and those with two do not."""

import math
from pathlib import Path

import pytest
from support.helpers import mlir_opt

from verify.campaign.triage.causes import Cause, discounted
from verify.campaign.triage.triaging import Triage
from verify.decide.explain import explain
from verify.decide.judge import decide_all
from verify.decide.settings import Settings
from verify.dialects.table import standard_table
from verify.rewriters.program import Program
from verify.rewriters.tool import Tool

V = "vector<2xi32>"
MAXSI, DIVSI = (f"{V}, {V} -> {V}|arith.{op} %a, %b : {V}" for op in ("maxsi", "divsi"))
FMA = "vector<2xf64>, vector<2xf64> -> vector<2xf64>|vector.fma %a, %b, %b : vector<2xf64>"
SHUFFLE = (
    "vector<2xi64>, vector<2xi64> -> vector<2xi64>|"
    "vector.shuffle %a, %b [0, 2] : vector<2xi64>, vector<2xi64>"
)
ONE = "vector<1xindex>"
ONE_LANE = f"{ONE}, {ONE} -> {ONE}|arith.{{}} %a, %b : {ONE}".format
WIDEN = "i32, i32 -> i33|arith.{} %a : i32 to i33".format
CAST = "index, index -> i{0}|index.casts %a : index to i{0}".format


def group(version, passes, program):
    signature, op = program.split("|")
    arguments, result = signature.split(" -> ")
    a, b = arguments.split(", ")
    text = f"func.func @f(%a: {a}, %b: {b}) -> {result} {{\n%r = {op}\nreturn %r : {result}\n}}"
    tool = Tool(mlir_opt(version), passes)
    [failure] = explain(
        list(decide_all([Program.read(text, standard_table())], tool, Settings())), tool, Settings()
    )
    assert failure.is_finding, failure.reason
    return Cause.of(failure, standard_table())


@pytest.mark.parametrize(
    ("version", "passes", "one", "other"),
    [
        (15, "--arith-unsigned-when-equivalent", MAXSI, DIVSI),
        (13, None, FMA, SHUFFLE),
        (13, None, ONE_LANE("andi"), ONE_LANE("shrui")),
        (14, None, WIDEN("extsi"), WIDEN("extui")),
        (22, None, CAST(2), CAST(24)),
    ],
)
def test_one_fault_in_two_programs_is_one_group(version, passes, one, other):
    first, second = group(version, passes, one), group(version, passes, other)
    assert first.essence().id == second.essence().id
    assert first.essence().explains(second, second.example.passes)


def test_casts_from_and_to_booleans_are_two_groups():
    cast = "{0}, {0} -> {1}|arith.index_cast %a : {0} to {1}".format
    first, second = group(22, None, cast("index", "i1")), group(22, None, cast("i1", "index"))
    assert not first.essence().explains(second, second.example.passes)


def test_one_rule_broken_in_two_dialects_is_two_groups():
    first, second = group(22, None, CAST(1)), group(22, None, "i1, i1 -> i1|arith.muli %a, %b : i1")
    assert first.rule == second.rule
    assert not first.essence().explains(second, second.example.passes)


def test_a_bad_fold_is_put_down_to_canonicalize_whichever_rule_it_breaks():
    text = """func.func @f(%a: vector<2x1xi32>, %b: vector<2x2xi32>) -> vector<1x2xi32> {
      %i = vector.insert_strided_slice %a, %b {offsets = [0, 0], strides = [1, 1]}
        : vector<2x1xi32> into vector<2x2xi32>
      %r = vector.extract_strided_slice %i {offsets = [0], sizes = [1], strides = [1]}
        : vector<2x2xi32> to vector<1x2xi32>
      return %r : vector<1x2xi32>
    }"""
    other = Tool(mlir_opt(), "--test-fold-arith-extf-into-vector-contract-patterns")
    [failure] = decide_all([Program.read(text, standard_table())], other, Settings())
    triage = Triage(Tool(mlir_opt()), Settings(), [], math.inf)
    [plainer] = triage.with_plainer_passes({0: failure}).values()
    assert (plainer.passes, plainer.rule != failure.rule) == ("--canonicalize", True)


def cause_of(text, passes=None):
    tool = Tool(mlir_opt(), passes)
    program = Program.read(text, standard_table())
    [failure] = explain(list(decide_all([program], tool, Settings())), tool, Settings())
    assert failure.is_finding, failure.reason
    return Cause.of(failure, standard_table()).essence()


def test_a_loop_is_one_group_whatever_its_dialect_and_body():
    function = """func.func @f(%n: index, %x: i32) -> i32 {{
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %r = {0}.for %i = {1} iter_args(%a = %x) -> (i32) {{
        %b = arith.{2} %a, %x : i32
        {0}.yield %b : i32
      }}
      return %r : i32
    }}""".format
    first = cause_of(function("scf", "%c0 to %n step %c1", "addi"))
    assert first.ops == ("scf.for",)
    assert cause_of(function("affine", "0 to %n", "xori")).id == first.id


def test_each_access_to_packed_elements_is_its_own_group():
    function = "func.func @f(%m: memref<2xf16>, %i: index, %x: f16) -> f16 {{\n{}\n}}".format
    load = cause_of(function("%r = memref.load %m[%i] : memref<2xf16>\nreturn %r : f16"))
    store = cause_of(function("affine.store %x, %m[%i] : memref<2xf16>\nreturn %x : f16"))
    assert load.title == "emulated half floats in memref.load"
    assert store.title == "emulated half floats in memref.store"


def groups_in_turn(passes, *texts):
    """The group of each, where those before it are known."""
    tool, found = Tool(mlir_opt(), passes), []
    triage = Triage(tool, Settings(), [], math.inf)
    for text in texts:
        failures = decide_all([Program.read(text, standard_table())], tool, Settings())
        found += [cause for _, cause in triage.causes(dict(enumerate(failures)))]
    return found


def test_a_fault_on_scalable_vectors_does_not_hide_one_on_fixed_ones():
    scalable = """func.func @f(%v: vector<[2]xi32>, %m: memref<2xi32>) {
      %c0 = arith.constant 0 : index
      vector.transfer_write %v, %m[%c0] : vector<[2]xi32>, memref<2xi32>
      return
    }"""
    fixed = (Path(__file__).parents[1] / "findings" / "masked-read-then-write.mlir").read_text()
    first, second, again = groups_in_turn("--canonicalize", scalable, fixed, scalable)
    assert first.group == again.group != second.group
    assert first.group == "fold-of-transfer_write-c049c2"
    assert not again.example


def test_one_emulated_type_does_not_hide_another_in_the_same_op():
    narrow = """func.func @f(%a: i16, %b: i16) -> i1 {
      %s = arith.addi %a, %b : i16
      %r = arith.cmpi slt, %s, %b : i16
      return %r : i1
    }"""
    half = """func.func @f(%a: f16) -> i16 {
      %r = arith.bitcast %a : f16 to i16
      return %r : i16
    }"""
    found = [cause.needs for cause in groups_in_turn(None, narrow, half)]
    assert found == [("emulated narrow integers in arith",), ("emulated half floats in arith",)]


def test_a_fault_on_an_odd_buffer_does_not_hide_others_that_load():
    folder = Path(__file__).parents[1] / "findings"
    texts = [(folder / f"{x}.mlir").read_text() for x in ("load-0d-offset", "packed-array-length")]
    first, second = groups_in_turn(None, *texts)
    assert first.group == "IntLoadOpPattern-f80504"
    assert second.needs == ("emulated booleans in memref.load",)


@pytest.mark.parametrize(
    ("constant", "op", "verdict"),
    [(2**63 - 2, "ceildivsi", "declined"), (-(2**31), "remsi", "refuted")],
)
def test_a_campaign_blames_no_constant_that_a_narrow_index_cannot_hold(constant, op, verdict):
    source = f"""func.func @f(%a: index) -> index {{
      %c = arith.constant {constant} : index
      %r = arith.{op} %c, %a : index
      return %r : index
    }}"""
    table, tool = standard_table(), Tool(mlir_opt(), "--test-convert-to-spirv")
    [result] = decide_all([Program.read(source, table)], tool, Settings())
    assert result.verdict == "refuted"
    assert discounted(result, table).verdict == verdict
