"""Generated programs are valid, live, varied and reproducible."""

import pickle
import re
import subprocess
import sys
from collections import Counter
from functools import cache

import pytest
from hypothesis import given, settings
from support.helpers import mlir_opt

import strategies
from strategies.generation import OPS, generate
from strategies.ops.catalogue import VALUE_OPS, select
from verify.dialects.table import standard_table
from verify.ir.text.reader import read
from verify.ir.traits import TERMINATOR

DROPPED_IN_22 = {"vector.splat", "vector.extractelement", "vector.insertelement"}
NEW_IN_24 = {op.name for op in select(None) if op.since > 22 and not op.role}
NOT_DRAWN = {
    *("builtin.unrealized_conversion_cast", "memref.assume_alignment_only", "memref.global"),
    *("spirv.GlobalVariable", "spirv.mlir.addressof", "spirv.EXT.AtomicFAdd"),
    *("spirv.AtomicLoad", "spirv.AtomicStore", "spirv.GenericCastToPtr", "spirv.PtrCastToGeneric"),
    *("spirv.EntryPoint", "spirv.ExecutionMode"),
    *("spirv.InBoundsAccessChain", "spirv.InBoundsPtrAccessChain", "spirv.PtrAccessChain"),
}
IREE = ("hal.", "iree_", "util.", "flow.", "stream.")  # They stand only in its dispatches.
FOUNDING = ["splat", "vector.extract_strided_slice"]
quick = settings(derandomize=True, deadline=None, database=None, max_examples=60)


@cache
def by_op():
    return {op: generate(0, 4, ops=[op]) for op in sorted(VALUE_OPS - NEW_IN_24)}


@cache
def corpus():
    return generate(0, 1500) + [case for cases in by_op().values() for case in cases]


def op_names(text):
    return re.findall(r"^    (?:%[%\d, ]+ = )?(\w+\.[\w.]+)", text.split("\n  }")[0], re.M)


def test_every_modelled_op_has_a_strategy():
    wanted = {name for name, op in standard_table().ops.items() if not op.traits & TERMINATOR}
    wanted = {name for name in wanted if not name.startswith(IREE)}
    assert sorted(wanted - OPS - NOT_DRAWN) == []
    assert sorted(OPS - standard_table().ops.keys()) == []


def test_every_strategy_yields_its_op():
    missing = [op for op, cases in by_op().items() if not any(op in c.text for c in cases)]
    assert missing == []


@pytest.mark.parametrize("version", [19, 22])
def test_mlir_opt_accepts_the_programs(version):
    if version == 22:
        cases = [case for case in corpus() if DROPPED_IN_22.isdisjoint(case.ops)]
    else:
        cases = generate(0, 200, ops=[*DROPPED_IN_22, "tensor", "vector.shape_cast"], version=19)
    text = "".join(case.text for case in cases)
    command = [mlir_opt(version), "--mlir-disable-threading"]
    run = subprocess.run(command, input=text, text=True, capture_output=True)
    assert run.returncode == 0, run.stderr[:2000]


def test_our_reader_accepts_the_programs():
    for case in corpus():
        for placed in read(case.text, standard_table()).functions():
            assert not placed.function.error, case.text


def test_every_op_and_argument_is_used():
    for case in corpus():
        for line in case.text.split("\n  }")[0].splitlines():
            defined = re.findall(r"%\d+", line.partition(" = ")[0]) if " = " in line else []
            groups = [[name] for name in re.findall(r"%arg\d+(?=:)", line)] + [defined]
            for names in filter(None, groups):
                uses = (len(re.findall(rf"{name}\b", case.text)) for name in names)
                assert max(uses) > 1, case.text


def test_a_case_lists_its_ops_and_keeps_spirv_apart():
    for case in corpus():
        names = op_names(case.text)
        assert list(case.ops) == [name for name in names if not name.lower().endswith(".constant")]
        assert len({name.startswith("spirv.") for name in names}) == 1


@pytest.mark.parametrize(
    "feature",
    [
        *("overflow<", "fastmath<", " exact ", "no_signed_wrap", "ub.poison", "bf16", "i128"),
        *(r"vector<[if]\d+>", "vector<1x[if]", "vector<5x", "vector<16x", r"vector<\dx\dx\dx"),
        *(r"tensor<\?", r"shuffle .*-1", r"dense<\[", r"dense<-?\d", r"(%arg\d), \1 "),
        *(r"vector.extract %\w+\[%", r"reduction <\w+>, %\w+, %"),
    ],
)
def test_rare_forms_come_up(feature):
    assert any(re.search(feature, case.text) for case in corpus())


def test_chains_have_one_to_four_ops():
    lengths = Counter(len(case.ops) for case in corpus()[:1500])
    assert all(lengths[length] > 150 for length in (1, 2, 3, 4))


def test_most_splats_and_slices_have_spirv_shapes():
    def legal(case):
        lengths = {"1", "2", "3", "4"} | ({"8", "16"} if case.environment == "kernel" else set())
        shapes = {dims.rstrip("x") for dims in re.findall(r"vector<((?:\d+x)*)", case.text)}
        too_wide = case.environment == "shader" and re.search("[if]64", case.text)
        return shapes <= lengths and not too_wide and not re.search(r"\?|bf16|i128", case.text)

    cases = generate(0, 1000, ops=FOUNDING)
    assert len({case.text for case in cases}) == 1000
    assert 750 <= sum(map(legal, cases)) < 1000
    founding = {"vector.splat", "vector.broadcast", "tensor.splat", "vector.extract_strided_slice"}
    assert {name for case in cases for name in op_names(case.text)} == founding


def test_a_seed_gives_the_same_programs_in_another_process():
    script = (
        "import pickle, sys; from strategies.generation import generate;"
        "sys.stdout.buffer.write(pickle.dumps(generate(7, 100)))"
    )
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, check=True)
    assert pickle.loads(run.stdout) == generate(7, 100) != generate(8, 100)


def test_weights_scale_how_often_an_op_comes_up():
    def count(weight):
        cases = generate(0, 300, ops=["index"], weights={"index.add": weight})
        return sum(case.ops.count("index.add") for case in cases)

    assert 0 == count(0) < count(1) < count(10) / 2


def test_a_small_space_gives_fewer_programs_than_asked():
    assert len(generate(0, 50, ops=["index.sizeof"])) == 3


def test_environments_do_not_import_hypothesis():
    script = "import sys, strategies.environments; sys.exit('hypothesis' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"ops": ["vector.shufle"]}, "did you mean 'vector.shuffle'"),
        ({"ops": ["addi"]}, "did you mean 'arith.addi'"),
        ({"ops": []}, "at least one"),
        ({"targets": ["vulkan"]}, "unknown target"),
        ({"max_ops": 0}, "at least 1"),
        ({"element_types": ["int"]}, "unknown element type"),
        ({"shapes": [(0,)]}, "must be positive"),
        ({"ops": ["arith.addf"], "element_types": ["i8"]}, "none of these ops"),
        ({"ops": ["spirv.CL.fmax"], "targets": ["shader"]}, "none of these ops"),
    ],
)
def test_wrong_arguments_are_explained(arguments, message):
    with pytest.raises(ValueError, match=message):
        strategies.programs(**arguments)


@quick
@given(strategies.programs(["arith"], max_ops=2, targets=["kernel"]))
def test_programs_keep_to_their_ops_length_and_target(text):
    names = op_names(text)
    assert all(name.startswith("arith.") for name in names)
    assert sum(name != "arith.constant" for name in names) <= 2
    assert "Kernel" in text


@quick
@given(
    strategies.programs(
        ["vector.broadcast", "arith.addi"],
        element_types=strategies.element_types().filter(lambda element: element == "i16"),
        shapes=[(7,)],
        max_ops=1,
    )
)
def test_programs_start_from_the_given_types(text):
    assert re.search(r"@f\((%arg0: (i16|vector<7xi16>)|\))", text)


@quick
@given(strategies.slices())
def test_slices_lie_inside_their_shape(slice):
    assert all(0 <= at < at + size <= whole for whole, at, size in zip(*slice, strict=True))


@quick
@given(strategies.vector_types().flatmap(strategies.values))
def test_values_are_constants(value):
    type = value.rpartition(" : ")[2]
    text = f"func.func @f() -> {type} {{\n %0 = arith.constant {value}\n return %0 : {type}\n}}"
    assert not next(read(text, standard_table()).functions()).function.error


@cache
def arithmetic():
    names = ["addi", "subi", "muli", "andi", "ori", "xori", "extui", "extsi", "select"]
    return generate(0, 1500, ops=[f"arith.{name}" for name in names])


@pytest.mark.parametrize(
    "shape",
    [
        r"(%\d+) = arith.constant.*(%\d+) = arith.subi \1, %arg.*arith.addi (\2, %\d|%\d+, \2 )",
        r"(%\d+) = arith.extui.*(%\d+) = arith.extui.*arith.(and|x?or)i (\1, \2|\2, \1) ",
        r"(%\d+) = arith.constant true.*(%\d+) = arith.xori (?:%\w+, \1 |\1, ).*arith.select \2,",
        r"(%\d+) = arith.\w+ [^\n]*overflow<nsw>.*arith.\w+ \1, [^\n]*overflow<nsw>",
    ],
)
def test_ops_meet_as_folders_look_for_them(shape):
    assert any(re.search(shape, case.text, re.DOTALL) for case in arithmetic())


@pytest.mark.parametrize(
    ("ops", "shape"),
    [
        ("arith.shrsi arith.trunci", r"\b(24|56)\b.*\n.*shrsi .*\n.*trunci .*i8>?\n"),
        ("arith.select", r"constant 1 : (i\d+)\n.*constant 0 : \1\n.*select"),
        ("index.sub index.cmp", r"index.sub .*\n.*constant 0\n.*index.cmp"),
        ("vector.extract vector.from_elements", r"t (%\w+\[[\d, ]*)0\].*\n.*t \1[1]\].*\n.*from_e"),
        ("spirv.AccessChain", r"(%\d+) = spirv.AccessChain (?s:.*)AccessChain \1\["),
        ("spirv.mlir.selection", r"selection \{(?s:.*)Store (\S+ %\d+)(?s:.*)Store \1"),
        ("affine.if", r": \([01] == 0\)"),
    ],
)
def test_common_idioms_come_up(ops, shape):
    cases = generate(0, 300, ops=ops.split())
    assert any(re.search(shape, case.text) for case in cases)


def test_a_property_test_gets_the_rare_shapes_of_a_campaign():
    def share(texts):
        moves = r"(?s)(%\d+) = vector.(shape_cast|transpose|broadcast) .*= vector.\w+ \1\b"
        return sum(bool(re.search(moves, t) and re.search(r"<\dx\dx", t)) for t in texts) / 300

    drawn = []

    @settings(quick, max_examples=300)
    @given(strategies.programs(["vector"]))
    def collect(text):
        drawn.append(text)

    collect()
    assert share(drawn) > share(case.text for case in generate(0, 300, ops=["vector"])) / 4 > 0
