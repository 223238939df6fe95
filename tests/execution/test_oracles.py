"""A seeded part of `make oracles`, and that a wrong meaning would not pass it."""

from dataclasses import replace

import pytest
from oracles.comparison import Trial, survey, survey_ids
from oracles.exceptions import EXCUSES, STAND_INS, WITHOUT_ORACLE
from oracles.newer import INSTRUCTIONS, THROUGH_IREE
from oracles.trials import trials
from support.helpers import first_function, installed

from verify.dialects.table import standard_table
from verify.ir.text.syntax import OpTable
from verify.tools.jobs import Calls
from verify.tools.runner import running as runner
from verify.tools.vulkan import running as vulkan

TABLE = standard_table()


@pytest.fixture(autouse=True)
def programs():
    installed("mlir-runner-22")
    installed("spirv-val", "apt-get install spirv-tools mesa-vulkan-drivers libvulkan1")


def test_meanings_agree_with_the_oracles():
    records = survey(trials(TABLE, TABLE.ops, seed=0, count=1), TABLE, rows=48)
    survey_ids(records, TABLE)
    assert [text for record in records.values() for text in record.disagreements] == []
    # One program for each op may be one that an oracle lacks, so this is below the full figure.
    assert sum(record.agrees for record in records.values()) >= 0.85 * len(records)
    assert not any(records[name].agrees for name in WITHOUT_ORACLE)


@pytest.mark.parametrize(
    ("name", "wrong"),
    [
        ("arith.shrsi", "arith.shrui"),
        ("arith.maximumf", "arith.maxnumf"),
        ("math.round", "math.roundeven"),
        ("math.exp", "math.exp2"),
        ("spirv.FOrdLessThan", "spirv.FUnordLessThan"),
        ("spirv.GL.Sin", "spirv.GL.Tan"),
        ("spirv.CL.s_max", "spirv.CL.u_max"),
        ("arith.maximumnumf", "arith.minimumnumf"),
        ("spirv.All", "spirv.Any"),
        ("affine.min", "affine.max"),
        # These differ only in what a buffer holds in the end.
        ("spirv.AtomicSMax", "spirv.AtomicUMax"),
        ("vector.compressstore", "vector.maskedstore"),
        ("memref.store", None),
        ("memref.dealloc", None),
    ],
)
def test_a_wrong_meaning_disagrees(name, wrong):
    table = planted(name, TABLE.ops[wrong].meaning if wrong else lambda *_: [])
    assert survey(trials(table, [name], 0, 8), table, rows=128)[name].disagreements


def planted(name, meaning):
    return OpTable.of([*TABLE.ops.values(), replace(TABLE.ops[name], meaning=meaning)])


def test_a_loop_that_runs_once_disagrees():
    table = planted("scf.for", lambda m, low, high, step, *x: m.run(m.op.regions[0], low, *x))
    assert survey(trials(table, ["scf.for"], 0, 8), table, rows=32)["scf.for"].disagreements


def test_a_wrong_id_disagrees():
    table = replace(
        planted("gpu.global_id", TABLE.ops["gpu.block_id"].meaning), launches=TABLE.launches
    )
    records = survey([], table, rows=1)
    survey_ids(records, table)
    assert records["gpu.global_id"].disagreements


def binary(op, type):
    return first_function(
        f"func.func @f(%a: {type}, %b: {type}) -> {type} {{"
        f"  %r = {op} %a, %b : {type}\n return %r : {type} }}"
    )


def test_inputs_with_undefined_behaviour_are_not_run():
    record = survey([Trial("arith.divsi", binary("arith.divsi", "i32"))], TABLE, 1024)
    assert record["arith.divsi"].agrees


def test_a_job_that_fails_costs_only_itself():
    divide, add = binary("arith.divui", "i32"), binary("arith.addi", "i128")
    jobs = [
        Calls(divide, [[7, 2], [9, 3]]),
        Calls(divide, [[1, 0]]),
        Calls(add, [[2**100, 1]]),
    ]
    assert runner.execute(jobs, TABLE) == [[[3], [3]], runner.TRAPPED, [[2**100 + 1]]]


def test_a_shader_that_is_refused_costs_only_itself():
    wide, narrow = (binary("spirv.ISub", f"vector<{n}xi8>") for n in (8, 2))
    refused, ran = vulkan.execute([Calls(wide, [[0] * 16]), Calls(narrow, [[5, 0, 3, 1]])], TABLE)
    assert "not valid for Vulkan" in refused
    assert ran == [[2, 255]]


def test_every_exception_names_a_modelled_op():
    named = {name for excuse in EXCUSES for name in excuse.ops.split()} | WITHOUT_ORACLE.keys()
    assert named | STAND_INS.keys() | INSTRUCTIONS.keys() | set(THROUGH_IREE) <= TABLE.ops.keys()
