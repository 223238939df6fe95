"""Loops, branches, buffers and kernels are valid and varied, and come only on request."""

import re
import subprocess
from functools import cache

import pytest
from hypothesis import given, settings
from support.helpers import mlir_opt

import strategies
import verify
from strategies.enumeration import space
from strategies.generation import OPS, generate
from strategies.ops.catalogue import VALUE_OPS, select
from verify.campaign import op_names
from verify.dialects.table import standard_table
from verify.rewriters.function import as_rewriter
from verify.rewriters.program import Program

DIALECTS = ["scf", "cf", "memref", "affine"]
SWEPT = [
    *("scf.if", "scf.for", "scf.while", "cf.br", "cf.cond_br"),
    *("memref.load", "memref.store", "memref.atomic_rmw", "vector.load", "vector.store"),
]


@cache
def by_op():
    return {op: generate(0, 3, ops=[op]) for op in sorted(OPS - VALUE_OPS)}


@cache
def corpus():
    mixed = generate(0, 700, ops=[*DIALECTS, *sorted(OPS - VALUE_OPS), "arith"])
    loops = generate(0, 150, ops=["scf.for"])
    return mixed + loops + [case for cases in by_op().values() for case in cases]


def require_valid(texts, tool):
    command = [tool, "--mlir-disable-threading"]
    run = subprocess.run(command, input="".join(texts), text=True, capture_output=True)
    assert run.returncode == 0, run.stderr[:2000]


def test_every_strategy_yields_its_op():
    assert [op for op, cases in by_op().items() if not any(op in c.ops for c in cases)] == []


def test_mlir_opt_and_our_reader_accept_the_programs():
    require_valid([case.text for case in corpus()], mlir_opt())
    for case in corpus():
        assert not Program.read(case.text, standard_table()).error, case.text


def test_version_24_has_its_own_ops_flags_and_spellings():
    new = sorted({op.name for op in select(None) if op.since == 24})
    cases = [case for op in new for case in generate(0, 2, ops=[op], version=24)]
    assert set(new) <= {op for case in cases for op in case.ops}
    older = ["vector.extract_strided_slice", "vector.scan", "arith.extui", "arith.addf"]
    text = "".join(case.text for case in cases + generate(0, 200, ops=older, version=24))
    require_valid([text], "iree-opt")
    assert " nneg " in text
    assert re.search(r"addf .*(ward|nearest)", text)


@pytest.mark.parametrize(
    "feature",
    [
        *("scf.for unsigned", r"scf.for .* : i8 \{", r"iter_args\(%\d+ = %\w+, %"),
        r"(?s)iter_args\((%\d+) = %\w+, (%\d+) = .*yield \2, \1 ",
        r"(?s)(%\d+) = arith.constant 0 : index\n *(%\d+) = arith.constant 0 .*= \1 to \2 ",
        *(r"strided<\[\d", r"offset: \?", r"memref<\?", r"memref<\dxi4", r"xvector<"),
        *("permutation_map", "in_bounds", "create_mask", r"\^bb\d\(", "floordiv", r"vector<\["),
        r"(?s)scf\.if (%\w+) .*scf\.if \1 ",
        r"(?s)store %\w+, (%\w+\[[^]]+\]).*load \1",
        r"scf\.for [^\n]*\{\n(?:.*constant.*\n)* *scf\.(for|if) ",
        r"(?s)extract_slice (%\w+\[[^:]*) :.*insert_slice %\w+ into \1 :",
        r"linalg\.\w+ .*outs\(%\w+ : tensor",
        r"(?s)affine\.for .*store %\w+, (%\w+)\[.*\n    affine\.for [^\n]*\n[^\n]*load \1\[",
        r"scf\.for (%\d+) [^\n]*\n[^\n]*arith\.muli [^\n]*\1\b",
        r"scf\.for [^\n]*\{\n *[^\n]*scf\.for ",
        *("gpu.func", r"(?s)scf\.\w+ [^}]*memref\.(load|store)"),
    ],
)
def test_rare_forms_come_up(feature):
    assert any(re.search(feature, case.text) for case in corpus())


def test_most_programs_are_defined():
    texts = [case.text for case in generate(1, 30, ops=[*DIALECTS, "vector.transfer_read"])]
    verdicts = [next(iter(verify.check(text, text).counts)) for text in texts]
    assert sum(verdict in ("proved", "tested") for verdict in verdicts) >= 27


@pytest.mark.parametrize("ops", [None, ["vector", "tensor", "spirv"], ["arith.select"]])
def test_without_a_request_there_are_only_values(ops):
    assert not any(op.on_request for op in select(ops))

    @settings(derandomize=True, deadline=None, database=None, max_examples=30)
    @given(strategies.programs(ops))
    def has_no_region_or_buffer(text):
        assert not re.search(r"memref|scf\.|affine\.|\^bb|gpu\.|vector<\[", text)

    has_no_region_or_buffer()


def test_naming_a_dialect_of_loops_or_buffers_widens_the_others():
    assert "vector.load" in {op.name for op in select(["vector", "memref"])}
    assert [op.name for op in select(["tensor.pad"])] == ["tensor.pad"]


def test_a_campaign_draws_unasked_what_its_rewriter_expects():
    def drawn(names, rewriter):
        return op_names.resolve(names, standard_table(), 22, (), rewriter.expects)

    tool, function = verify.Tool(mlir_opt()), as_rewriter(str.strip)
    assert "vector.load" in drawn(["vector"], tool)
    assert "vector.load" not in drawn(["vector"], function)
    assert "vector.load" in drawn(["vector", "scf.if"], function)
    assert op_names.unasked(OPS, function.expects) == VALUE_OPS
    assert {op for op in OPS if "gpu." not in op} == op_names.unasked(OPS, tool.expects)
    assert "tensor.pad" not in op_names.unasked(OPS, verify.BuiltIn().expects)


def test_sweeps_are_small_and_valid():
    texts = []
    for op in SWEPT:
        cases = [point.text for point in space(op, ["shader"]).cases()]
        assert 10 < len(cases) <= 1000 and all(op in text for text in cases), op
        texts += cases[::20]
    require_valid(texts, mlir_opt())
