"""How `check` lists a folder, and how its work is spread."""

import os
from functools import partial

import pytest
from support.command_line import function

import verify
from verify.commands import batches
from verify.commands.checking import Check
from verify.commands.loading import inputs_in
from verify.commands.shares import in_order
from verify.decide.result import Result
from verify.decide.settings import Settings
from verify.refinement.verdict import Verdict


def test_a_folder_is_listed_in_order_with_its_pairs(tmp_path, monkeypatch):
    names = "a/z.mlir a.src.mlir a.tgt.mlir b.tgt.mlir c/src.mlir c/tgt.mlir d/src.mlir"
    for name in [*names.split(), "d.mlir/e.mlirbc", "notsrc.mlir", "notes.txt", ".mlir"]:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    for link, to in (("link.mlir", "a/z.mlir"), ("loop.mlir", "loop.mlir"), ("up", ".")):
        (tmp_path / link).symlink_to(to)
    monkeypatch.chdir(tmp_path)
    assert list(inputs_in(tmp_path.relative_to(tmp_path))) == [
        ("a/z.mlir", None),
        ("a.src.mlir", "a.tgt.mlir"),
        ("b.src.mlir", "b.tgt.mlir"),
        ("c/src.mlir", "c/tgt.mlir"),
        ("d/src.mlir", None),
        ("d.mlir/e.mlirbc", None),
        ("link.mlir", None),
        ("notsrc.mlir", None),
    ]


def test_a_folder_that_cannot_be_read_is_not_passed_over_in_silence(tmp_path, monkeypatch):
    def scandir(folder, real=os.scandir):
        if folder.name == "closed":
            raise PermissionError
        return real(folder)

    (tmp_path / "closed").mkdir()
    (tmp_path / "open.mlir").touch()
    with monkeypatch.context() as patch, pytest.warns(UserWarning, match="closed cannot be read"):
        patch.setattr(os, "scandir", scandir)
        assert list(inputs_in(tmp_path)) == [(str(tmp_path / "open.mlir"), None)]


def test_many_pairs_give_the_same_document_with_workers(tmp_path):
    for number in range(150):
        (tmp_path / f"{number}.src.mlir").write_text(function(f"f{number}"))
        op = "subi" if number == 70 else "addi"
        (tmp_path / f"{number}.tgt.mlir").write_text(function(f"f{number}", op))
    (tmp_path / "80.src.mlir").unlink()
    (tmp_path / "90.tgt.mlir").unlink()
    one, two = (verify.check(tmp_path, jobs=jobs) for jobs in (1, 2))
    assert one.counts == {"proved": 147, "refuted": 1, "error": 2}
    assert "70.tgt.mlir" in two.findings[0]["reproduce"]
    assert two.document | {"seconds": 0} == one.document | {"seconds": 0}


def test_a_large_file_among_small_ones_is_shared_out(tmp_path):
    for number in range(10):
        (tmp_path / f"{number}.mlir").write_text(function("f"))
    (tmp_path / "large.mlir").write_text("".join(function(f"f{n}") for n in range(200)))
    groups = Check(verify.BuiltIn(), Settings(), jobs=2)._of_folder(tmp_path)
    assert list(map(len, groups)) == [1] * 10 + [8]


@pytest.mark.parametrize(
    ("finished", "seconds", "size"),
    [(0, 0, 1), (3, 0.003, 3), (1000, 1, 64), (100, 1, 10), (9, 5, 1)],
)
def test_only_quick_works_go_in_batches(finished, seconds, size):
    assert batches._size(finished, seconds) == size


def _numbered(number):
    if number == 150:
        os._exit(1)
    return [((), Result(Verdict.PROVED, line=number))]


def test_a_work_that_kills_its_worker_costs_only_its_own_result():
    results = list(in_order(([partial(_numbered, n)] for n in range(200)), 2))
    assert "a worker died twice" in results.pop(150).reason
    assert [result.line for result in results] == [n for n in range(200) if n != 150]
