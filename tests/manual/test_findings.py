"""The compiler bugs that the manual lists: each shows where it says, and the counts add up."""

import re
from pathlib import Path

import pytest
from support.helpers import SPELLINGS, mlir_opt

from verify.commands.loading import load
from verify.decide.judge import decide_all
from verify.decide.settings import Settings
from verify.dialects.table import standard_table
from verify.refinement.refines import Options
from verify.rewriters.program import Program
from verify.rewriters.tool import Tool
from verify.tools.mlir_opt.pass_options import passes_in
from verify.tools.mlir_opt.pipelines import full_conversion

FOLDER = Path(__file__).parents[1] / "findings"
REPRODUCERS = sorted(FOLDER.glob("*.mlir"))
DOCS = Path(__file__).parents[2] / "docs"
MANUAL = (DOCS / "findings.md").read_text() + (DOCS / "crashes.md").read_text()
KINDS = {
    "Wrong values": "refuted",
    "Counted apart": "refuted",
    "Crashes": "crash",
    "Invalid output": "invalid",
}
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


def rows():
    """Each as its cells by column, with its reproducer and the heading above it."""
    for line in MANUAL.splitlines():
        cells = [cell.strip() for cell in line.split("|")[1:-1]]
        if line.startswith("## "):
            heading = line.removeprefix("## ")
        elif line.startswith("| cause |"):
            columns = cells
        elif cells and (link := re.search(r"\(\.\./tests/findings/([\w-]+\.mlir)\)", cells[0])):
            yield dict(zip(columns, cells, strict=True), heading=heading, path=FOLDER / link[1])


ROWS = list(rows())


def tool_for(path, version, passes=""):
    """IREE has one conversion to SPIR-V in the place of upstream's."""
    passes = passes or re.search(r"^// RUN: \S+ %s (.+)$", path.read_text(), re.M)[1]
    if passes == "the full conversion":
        passes = full_conversion(version)
    if version == 24 and re.search(r"--convert-\w+-to-spirv", passes):
        passes = "--iree-convert-to-spirv"
    # The hangs grow, so a low cap ends them sooner than the time limit does.
    return Tool(mlir_opt(version), passes, memory=0.3)


def decided(path, tool, strict):
    settings = Settings(options=Options(assumptions=frozenset())) if strict else Settings()
    [result] = decide_all([Program.read(load(path).text, standard_table())], tool, settings)
    return result


@pytest.mark.parametrize(
    ("path", "version"),
    [pytest.param(p, v, id=f"{p.stem}-{v}") for p in REPRODUCERS for v in sorted(claims(p))],
)
def test_the_compiler_has_the_bug(path, version):
    verdict, strict, passes = claims(path)[version]
    result = decided(path, tool_for(path, version, passes), strict)
    assert result.verdict == verdict, result.reason


def answer_of_24(path):
    verdict, strict, _ = claims(path)[22]
    tool = tool_for(path, 24)
    if any(name not in tool.pass_names for name, _ in passes_in(tool.pipeline)):
        return "lacks the pass"
    result = decided(path, tool, strict)
    if result.obstacle == "unspellable":
        return "lacks the dialect"
    return {verdict: "yes", "declined": "declines"}.get(result.verdict, "no")


@pytest.mark.parametrize(
    "row",
    [pytest.param(x, id=x["path"].stem) for x in ROWS if x.get("in 24") not in (None, "", "yes")],
)
def test_why_a_bug_of_22_does_not_show_in_24(row):
    assert answer_of_24(row["path"]) == row["in 24"]


def test_the_manual_has_a_row_for_each_reproducer():
    assert sorted(row["path"] for row in ROWS) == REPRODUCERS
    for row in ROWS:
        claimed = claims(row["path"])
        assert set(claimed) <= set(SPELLINGS)
        assert {verdict for verdict, _, _ in claimed.values()} == {KINDS[row["heading"]]}
        assert row["versions"] == ", ".join(str(each) for each in sorted(claimed) if each < 24)
        assert (row.get("in 24") == "yes") == (24 in claimed)
        assert bool(row.get("in 24")) == (max(claimed) >= 22)


def test_the_counts_are_those_of_the_tables():
    counts = {}
    for heading in KINDS:
        listed = [row for row in ROWS if row["heading"] == heading]
        live = [row for row in listed if row.get("in 24")]
        in_22 = [row for row in live if "22" in row["versions"]]
        in_24 = [row for row in live if row["in 24"] == "yes"]
        unaided = [row for row in live if row["unaided"] == "yes"]
        counts[heading] = [len(each) for each in (live, in_22, in_24, unaided, listed)]
        cells = " | ".join(map(str, counts[heading]))
        assert f"| [{heading.lower()}](#{heading.lower().replace(' ', '-')}) | {cells} |" in MANUAL
    values = [row for row in ROWS if row["heading"] == "Wrong values" and row.get("in 24")]
    executed = sum(row["executed"] == "yes" for row in values)
    text = " ".join(MANUAL.split())
    assert f"{len(values)} distinct miscompiles that are live in LLVM 22 or 24" in text
    assert f"{executed} of them are confirmed by execution" in text
