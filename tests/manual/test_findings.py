"""The compiler bugs in docs/findings.md: each reproducer still shows on the versions it lists."""

import re
from pathlib import Path

import pytest
from support.helpers import VERSIONS, mlir_opt

from verify.commands.loading import load
from verify.decide.judge import decide_all
from verify.decide.settings import Settings
from verify.dialects.table import standard_table
from verify.refinement.refines import Options
from verify.rewriters.program import Program
from verify.rewriters.tool import Tool
from verify.tools.mlir_opt.pipelines import full_conversion

REPRODUCERS = sorted((Path(__file__).parents[1] / "findings").glob("*.mlir"))
MANUAL = Path(__file__).parents[2] / "docs" / "findings.md"
HEADINGS = {"refuted": "Wrong values", "crash": "Crashes", "invalid": "Invalid output"}
CLAIM = re.compile(
    r"^// (refuted|crash|invalid) in ([\d, ]*\d)( under --strict)?(?: with (.+))?$", re.M
)


def claims(path):
    """By version: the verdict, whether it needs `--strict`, and any passes of its own."""
    return {
        int(version): (verdict, bool(strict), passes)
        for verdict, versions, strict, passes in CLAIM.findall(path.read_text())
        for version in versions.split(",")
    }


@pytest.mark.parametrize(
    ("path", "version"),
    [pytest.param(p, v, id=f"{p.stem}-{v}") for p in REPRODUCERS for v in sorted(claims(p))],
)
def test_the_compiler_has_the_bug(path, version):
    verdict, strict, passes = claims(path)[version]
    passes = full_conversion(version) if passes == "the full conversion" else passes
    source = load(path)
    # The hangs grow, so a low cap ends them sooner than the time limit does.
    [tool] = Tool(mlir_opt(version), passes or None, memory=0.3).for_file(source)
    settings = Settings(options=Options(assumptions=frozenset())) if strict else Settings()
    [result] = decide_all([Program.read(source.text, standard_table())], tool, settings)
    assert result.verdict == verdict, result.reason


def test_the_manual_has_a_row_for_each_reproducer():
    rows = [
        (name, section.partition("\n")[0], versions)
        for section in MANUAL.read_text().split("\n## ")
        for name, versions in re.findall(
            r"^\| \[.*\]\(\.\./tests/findings/(\S+)\) \|[^|]*\| ([\d, ]+) \|", section, re.M
        )
    ]
    expected = []
    for path in REPRODUCERS:
        claimed = claims(path)
        assert set(claimed) <= set(VERSIONS)
        [verdict] = {verdict for verdict, _, _ in claimed.values()}
        expected.append((path.name, HEADINGS[verdict], ", ".join(map(str, sorted(claimed)))))
    assert sorted(rows) == expected
    assert f"{len(REPRODUCERS)} distinct causes" in MANUAL.read_text()
