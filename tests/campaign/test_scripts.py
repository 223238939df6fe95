"""Patterns that only a transform script runs are fuzzed, and their findings hold the script."""

import pytest
from support.helpers import mlir_opt

import verify
from strategies.generation import OPS, generate
from verify.campaign.routing import rewrites_of
from verify.campaign.scripted import with_script
from verify.campaign.triage.triaging import Triage
from verify.decide.changed import changed
from verify.decide.judge import decide_all
from verify.decide.settings import Settings
from verify.rewriters.merging import lower_merged
from verify.rewriters.program import Program
from verify.tools.mlir_opt.scripts import BY_PASSES, SCRIPTS

SETTINGS = Settings().at_a_glance
NARROW = "--transform-interpreter=entry-point=rewrite_narrow_types"
SIGN_LOST = """func.func @f(%a: vector<2xi16>) -> vector<4xi32> {
  %n = vector.bitcast %a : vector<2xi16> to vector<4xi8>
  %r = arith.extsi %n : vector<4xi8> to vector<4xi32>
  return %r : vector<4xi32>
}"""
BAD_FOLD = """func.func @f() -> f32 {
  %z = arith.constant 0.0 : f32
  %r = math.atan2 %z, %z : f32
  return %r : f32
}"""


def decided(texts, passes, version=22):
    programs = [with_script(Program.read(text, SETTINGS.table), passes) for text in texts]
    return list(decide_all(programs, verify.Tool(mlir_opt(version), passes), SETTINGS))


@pytest.mark.parametrize("version", [22, 24])
@pytest.mark.parametrize("script", SCRIPTS, ids=lambda script: script.name)
def test_the_compiler_runs_each_script(script, version):
    assert set(script.ops.split()) <= OPS
    [case] = generate(0, 1, ops=["arith.xori"], version=version)
    [result] = decided([case.text], script.passes, version)
    assert result.verdict == "proved"


def test_only_a_compiler_that_has_the_patterns_is_given_them():
    assert BY_PASSES.keys() <= set(rewrites_of(OPS, verify.Tool(mlir_opt())))
    assert BY_PASSES.keys().isdisjoint(rewrites_of(OPS, verify.Tool(mlir_opt(19))))


@pytest.mark.parametrize(
    ("text", "passes", "pattern"),
    [(SIGN_LOST, NARROW, "RewriteExtOfBitCast"), (BAD_FOLD, "--canonicalize", "fold of")],
)
def test_a_finding_keeps_the_script_only_if_its_passes_run_it(text, passes, pattern):
    triage = Triage(verify.Tool(mlir_opt()), Settings(), [], float("inf"))
    [(_, cause)] = triage.causes(dict(enumerate(decided([text], NARROW))))
    assert cause.example.passes == passes
    assert cause.example.pattern.startswith(pattern)
    assert ("@rewrite_narrow_types" in cause.example.source) == (passes == NARROW)


def test_programs_share_a_module_only_with_a_script_of_ours():
    script, table, tool = SCRIPTS[0], SETTINGS.table, verify.Tool(mlir_opt())
    cases = generate(0, 30, ops=["vector.transpose", "vector.broadcast"])
    programs = [with_script(Program.read(case.text, table), script.passes) for case in cases]
    merged = lower_merged(programs, tool.compiler, script.passes)
    assert len(merged) > len(programs) / 2
    alone = tool.with_passes(script.passes).rewrite([programs[n].text() for n in merged])
    for (number, each), output in zip(merged.items(), alone, strict=True):
        assert not changed(Program.read(output.text, table).placed, each.placed(programs[number]))
    texts = (
        each.text().replace('ops{["func.func"]}', 'ops{["builtin.module"]}') for each in programs
    )
    edited = [Program.read(text, table) for text in texts]
    assert lower_merged(edited, tool.compiler, script.passes) == {}
