"""What a run is held against: known findings, and what was decided before."""

import errno
import json
import shlex
from pathlib import Path

import pytest
from support.command_line import editing_output, failing_on, function
from support.helpers import mlir_opt
from support.logs import TWO, checked

import verify
from reports.store import StoreError
from verify.cli.main import main

REM = function("rem", "remsi")
UNSIGNED = TWO.replace("remsi", "remui")
BRANCH = """func.func @l(%a: i32, %c: i1, %m: memref<4xi32>) -> i32 {
  %r = scf.if %c -> i32 { %x = arith.muli %a, %a : i32
     scf.yield %x : i32 } else { scf.yield %a : i32 }
  return %r : i32
}
"""


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("two.mlir").write_text(TWO)


def check(*words):
    return main(["check", *map(str, words)])


def test_a_known_function_that_goes_wrong_in_another_way_is_new(tmp_path):
    assert check("two.mlir", "--tool", mlir_opt(), "--write-baseline", "known.json") == 0
    worse = editing_output(tmp_path / "worse", "s/spirv.UMod/spirv.IMul/")
    report = checked(Path("two.mlir"), verify.Tool(worse), baseline="known.json")
    assert report.exit_status() == 1
    [stale] = report.document["stale"]
    assert f"{stale['id']}  @rem in two.mlir" in str(report)


def test_names_and_neighbours_change_no_id():
    renamed = "// Moved.\n" + REM.replace("@rem", "@other").replace("%a", "%x").replace("%r", "%0")
    among_many = "".join(function(f"f{n}") for n in range(45)) + REM
    tool = verify.Tool(mlir_opt(), "--convert-arith-to-spirv")
    assert len({checked(text, tool).findings[0]["id"] for text in (REM, renamed, among_many)}) == 1
    ids = {checked(x, x.replace("remsi", "remui")).findings[0]["id"] for x in (REM, renamed)}
    assert len(ids) == 1


def test_a_run_with_only_known_findings_passes():
    Path("a.mlir").write_text(REM)
    flags = "a.mlir", "--tool", mlir_opt(), "--baseline", "known.json"
    assert check(*flags, "--write-baseline") == check(*flags) == 0
    assert check(*flags, "--require-proof") == 3


def test_the_ids_of_format_1_are_still_known(tmp_path):
    """As the first release wrote them for these very files."""
    ids = ["rem-068ad4", "rem-36693c", "l-ba0fc4"]
    Path("old.json").write_text(json.dumps({"format": 1, "findings": [{"id": x} for x in ids]}))
    for name, text in {"p.src.mlir": TWO, "p.tgt.mlir": UNSIGNED, "loop.mlir": BRANCH}.items():
        Path(name).write_text(text)
    dying = verify.Tool(failing_on(tmp_path / "opt", "muli", "kill -SEGV $$"), "--cse")
    for source, against in (
        ("two.mlir", verify.Tool(mlir_opt())),
        ("p.src.mlir", Path("p.tgt.mlir")),
        ("loop.mlir", dying),
    ):
        report = checked(Path(source), against, baseline="old.json")
        assert [finding["known"] for finding in report.findings] == [True]


def test_a_baseline_is_written_through_a_link():
    Path("real.json").write_text('{"format": 1, "findings": []}')
    Path("link.json").symlink_to("real.json")
    assert check("two.mlir", "--tool", mlir_opt(), "--write-baseline", "link.json") == 0
    assert Path("link.json").is_symlink()
    assert "remsi-" in Path("real.json").read_text()


def test_a_run_that_decides_less_than_its_record_fails(capsys, monkeypatch):
    Path("other.mlir").write_text(function("g"))
    assert check(".", "--write-decided", "decided.json") == 0
    assert check("other.mlir", "--decided", "decided.json") == 0
    Path("two.mlir").write_text(TWO.replace("arith.remsi", "my.rem") + function("new"))
    assert check(".") == 0
    assert check(".", "--decided", "decided.json") == 3
    assert "two.mlir  @rem  was proved; now unsupported" in capsys.readouterr().out
    Path("inner").mkdir()
    monkeypatch.chdir("inner")
    report = checked(Path("../two.mlir"), decided="../decided.json")
    assert 'type="lost"' in report.render("junit")
    assert check("../two.mlir", "--decided", "../decided.json", "--write-decided") == 0
    assert check("..", "--decided", "../decided.json") == 0
    Path("../other.mlir").unlink()
    assert check("..", "--decided", "../decided.json") == 3


def test_a_record_of_another_input_holds_nothing():
    Path("other.mlir").write_text(function("g"))
    assert check("other.mlir", "--write-decided", "decided.json") == 0
    assert check("two.mlir", "--decided", "decided.json") == 2


@pytest.mark.parametrize("is_pair", [False, True])
def test_check_stores_the_folders_that_a_campaign_does(is_pair):
    caller = "func.func @f(%a: i32) -> i32 {\n  %r = func.call @rem(%a, %a) : (i32, i32) -> i32\n"
    source = REM.replace("@rem", "private @rem") + caller + "  return %r : i32\n}\n"
    against = source.replace("remsi", "addi") if is_pair else verify.Tool(mlir_opt())
    [finding] = checked(source if is_pair else TWO, against, out="out").findings
    names = {path.name for path in Path("out/findings", finding["id"]).iterdir()}
    assert names >= {"source.mlir", "target.mlir", "witness.json", "reproducer.mlir", "report.md"}
    assert main(shlex.split(finding["reproduce"])[1:]) == 1


def stored(folder="out"):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


DAMAGE = {
    "cut off": ("results.json", lambda data: data[:40]),
    "a wrong type": (
        "results.json",
        lambda data: data.replace(b'"proved": ', b'"proved": "5", "x": '),
    ),
    "a field gone": ("results.json", lambda data: data.replace(b'"counts"', b'"cuonts"')),
    "short hashes": ("programs.bin", lambda data: data[:-3]),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_store_is_named_and_kept(damage):
    name, spoil = DAMAGE[damage]
    verify.fuzz(ops=["arith.addi"], examples=5, out="out")
    Path("out", name).write_bytes(spoil(Path("out", name).read_bytes()))
    before = stored()
    with pytest.raises(StoreError, match=name):
        verify.fuzz(ops=["arith.addi"], examples=5, out="out")
    assert stored() == before


def test_a_full_disk_is_named_and_loses_nothing(monkeypatch, capsys):
    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    assert check("two.mlir", "--out", "out") == 0
    before = stored()
    monkeypatch.setattr("os.fsync", full)
    assert check("two.mlir", "--out", "out") == 2
    assert "out/results.json: No space left" in capsys.readouterr().err
    assert stored() == before
