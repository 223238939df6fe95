"""`fuzz --seeds`: a user's own functions are varied, under their own RUN lines."""

import pytest
from support.command_line import editing_output, function, lanewise
from support.helpers import mlir_opt

import verify
from reports import text
from verify.commands.seeding import read_seeds
from verify.dialects.table import standard_table
from verify.tools import confinement

UNUSED = """// RUN: mlir-opt %s --cse | FileCheck %s
func.func @unused(%a: i32, %b: i32) {
  %r = arith.shrui %a, %b : i32
  return
}
"""


def test_a_variant_of_a_seed_finds_what_the_seed_does_not(tmp_path):
    (tmp_path / "a.mlir").write_text(UNUSED)
    tool = verify.Tool(editing_output(tmp_path / "opt", "/shrui.*: i32$/!s/shrui/shrsi/"))
    with pytest.warns(UserWarning, match="changed nothing"):
        assert verify.check(tmp_path / "a.mlir", tool).counts == {"proved": 1}
    report = verify.fuzz(tool, ops=["arith.xori"], seeds=tmp_path / "a.mlir", examples=40)
    finding = report.findings[0]
    assert report.document["coverage"]["pipelines"]["--cse"]["refuted"]
    assert "arith.shrui" in finding["source"]


def test_seeds_that_cannot_be_used_are_counted_and_named(tmp_path):
    files = {
        "good": "// RUN: mlir-opt %s --cse\n// RUN: mlir-opt %s --no-such-pass\n" + function("f"),
        "broken": "what is this?",
        "foreign": 'func.func @g() {\n  "my.op"() : () -> ()\n  return\n}\n',
    }
    for name, content in files.items():
        (tmp_path / f"{name}.mlir").write_bytes(content.replace("\n", "\r\n").encode())
    tool = verify.Tool(mlir_opt())
    document = verify.fuzz(tool, ops=["arith.xori"], seeds=[tmp_path], examples=30).document
    skipped = {x["place"].split("/")[-1]: x["reason"] for x in document["seeds"]["skipped"]}
    assert skipped.keys() == {"broken.mlir:1", "foreign.mlir:1 @g", "good.mlir:3 @f"}
    assert "my.op" in skipped["foreign.mlir:1 @g"]
    assert "no-such-pass" in skipped["good.mlir:3 @f"]
    assert "arith.addi" in document["coverage"]["source_ops"]
    assert "1 seed in use, and 3 skipped" in text.render(document)


def test_passes_that_are_given_replace_the_run_lines(tmp_path):
    (tmp_path / "a.mlir").write_text(UNUSED)
    seeds = read_seeds(tmp_path, verify.Tool(mlir_opt(), "--sccp"), standard_table())
    assert (len(seeds.entries), seeds.passes) == (1, set())


def test_a_seeds_run_line_cannot_write(tmp_path):
    line = f"// RUN: mlir-opt %s --snapshot-op-locations=filename={tmp_path}/written\n"
    (tmp_path / "a.mlir").write_text(line + function("f"))
    fuzz = "fuzz", "--tool", mlir_opt(), "--ops", "arith.xori", "--examples", 25
    finished = lanewise(*fuzz, "--seeds", tmp_path, "--verbose")
    assert "snapshot" in finished.stdout or not confinement.landlock_version()
    assert not (tmp_path / "written").exists()


def test_a_path_without_seeds_is_not_passed_over(tmp_path):
    with pytest.raises(ValueError, match="no such file or folder"):
        verify.fuzz(seeds=tmp_path / "typo")
    with pytest.warns(UserWarning, match="no seed could be used"):
        verify.fuzz(ops=["arith.xori"], seeds=tmp_path, examples=5)
