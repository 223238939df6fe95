"""A checked file cannot make the tool write outside the scratch folder."""

import json
import os

import pytest
from support.command_line import function, script
from support.helpers import mlir_opt

import verify
from verify.commands.job import Job
from verify.tools import confinement, process

SCRIPT = """module attributes {{transform.with_named_sequence}} {{
  transform.named_sequence @__transform_main(%m: !transform.any_op {{transform.readonly}}) {{
    %f = transform.structured.match ops{{["func.func"]}} in %m
      : (!transform.any_op) -> !transform.any_op
    %0 = transform.apply_registered_pass {} to %f : (!transform.any_op) -> !transform.any_op
    transform.yield
  }}
}}
"""
SNAPSHOT = SCRIPT.format('"snapshot-op-locations" with options = {"filename" = "MARK"}')
WRITERS = [
    ('// RUN: mlir-opt %s --snapshot-op-locations="filename\t=MARK"\n', None),
    ("// RUN: mlir-opt -p 'builtin.module(snapshot-op-locations{filename=MARK})'\n", None),
    ("// RUN: mlir-opt %s --transform-interpreter\n" + SNAPSHOT, None),
    (SNAPSHOT, "--transform-interpreter"),
]


@pytest.fixture
def mark(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "MARK").write_text("mine")
    return tmp_path / "MARK"


@pytest.mark.parametrize("has_landlock", [True, False])
@pytest.mark.parametrize(("text", "passes"), WRITERS)
def test_a_file_cannot_write(mark, monkeypatch, text, passes, has_landlock):
    if not has_landlock:
        monkeypatch.setattr(confinement, "landlock_version", lambda: 0)
    try:
        [result] = verify.check(text + function("f"), verify.Tool(mlir_opt(), passes)).results
        assert result["verdict"] in ("declined", "error")
    except verify.ToolError as refusal:
        assert "no Landlock" in str(refusal)
    assert mark.read_text() == "mine"


def test_a_stored_finding_cannot_write(mark, tmp_path):
    Job(rewriter=verify.Tool(mlir_opt()), out="out").check(tmp_file(tmp_path))
    file = tmp_path / "out" / "results.json"
    stored = json.loads(file.read_text())
    stored["findings"][0]["passes"] = "--snapshot-op-locations=filename=MARK"
    file.write_text(json.dumps(stored))
    assert "proved" not in Job(rewriter=verify.Tool(mlir_opt())).replay("out").counts
    assert mark.read_text() == "mine"


def tmp_file(folder):
    (folder / "f.mlir").write_text(function("f", "remsi"))
    return folder / "f.mlir"


def test_the_users_own_passes_may_write(mark):
    tool = verify.Tool(mlir_opt(), "--snapshot-op-locations=filename=MARK")
    assert verify.check(function("f"), tool).counts == {"proved": 1}
    assert "arith.addi" in mark.read_text()


def test_a_confined_tool_has_a_scratch_folder(tmp_path):
    wrapper = f't=$(mktemp) && cat > "$t" 2>/dev/null && {mlir_opt()} "$@" < "$t"'
    text = "// RUN: my-opt %s --snapshot-op-locations=filename=%t.mlir\n" + function("f")
    assert verify.check(text, verify.Tool(script(tmp_path / "opt", wrapper))).counts == {
        "proved": 1
    }


def test_only_the_tool_is_confined_and_its_scratch_goes(mark):
    if not confinement.landlock_version():
        return  # Such a kernel has only the refusals above.
    tries = "rm MARK; mv MARK x; mkdir d; ln -s MARK l; : > MARK; ln MARK $TMPDIR/h; echo $TMPDIR"
    scratch = process.run(["bash", "-c", tries], confined=True).stdout.decode().strip()
    assert (os.listdir(), mark.read_text()) == (["MARK"], "mine")
    assert scratch and not os.path.exists(scratch)
    mark.write_text("still ours")


@pytest.mark.parametrize("folder", ["%p", "%S"])
def test_a_library_beside_a_test_is_read(tmp_path, folder):
    home = tmp_path / "a folder"
    home.mkdir()
    (home / "td.mlir").write_text(SCRIPT.format('"convert-arith-to-spirv"'))
    lines = "".join(
        f"// RUN: mlir-opt %s --transform-preload-library=transform-library-paths={folder}/{name}"
        " --transform-interpreter\n"
        for name in ("td.mlir", "missing.mlir")
    )
    (home / "test.mlir").write_text(lines + function("f", "remsi"))
    read, missing = verify.check(home / "test.mlir", verify.Tool(mlir_opt())).results
    assert (read["verdict"], missing["verdict"]) == ("refuted", "error")
    assert "test.mlir:2:" in missing["reason"]
