"""The built-in rewriter on generated programs, judged by the checker and by outside validators."""

import subprocess
from contextlib import suppress

import pytest
from support.helpers import decide, first_function, installed, mlir_opt

import verify
from strategies.generation import OPS, generate
from verify.dialects.table import standard_table
from verify.lowering.patterns import standard_patterns
from verify.refinement import refines, trial
from verify.tools.spirv_val.validation import examine


@pytest.fixture(scope="module")
def lowered():
    """A few programs for each pattern, with what they become."""
    names, pairs = sorted(OPS & standard_patterns().keys()), {}
    for seed, name in enumerate(names):
        for case in generate(seed, 2, ops=[name]):
            with suppress(verify.Declined):
                pairs[case.text] = verify.lower(case.text)
    assert len(pairs) > 1.4 * len(names)
    return pairs


def test_no_pattern_has_a_finding(lowered, monkeypatch):
    """Most proofs need no solver, so the short limit holds on any machine."""
    for module in (refines, trial):
        monkeypatch.setattr(module, "GRACE_SECONDS", 600)
    verdicts = {
        source: decide(source, target, timeout=0.05, minimal=False, spirv=True).verdict
        for source, target in lowered.items()
    }
    assert [s for s in verdicts if verdicts[s] not in ("proved", "tested", "vacuous")] == []
    assert list(verdicts.values()).count("proved") > len(verdicts) / 2


def test_mlir_accepts_the_output(lowered):
    command = [mlir_opt(22), "--split-input-file"]
    done = subprocess.run(
        command, input="// -----\n".join(lowered.values()), capture_output=True, text=True
    )
    assert (done.returncode, done.stderr) == (0, "")


def test_spirv_val_accepts_the_output(lowered):
    installed("spirv-val", "apt-get install spirv-tools")
    installed("mlir-translate-22")
    functions = [(placed, placed.target_env) for placed in map(first_function, lowered.values())]
    assert [x for x in examine(functions, standard_table(), 22) if isinstance(x, str)] == []
