"""However a compiler was asked to dump, and however the log was saved, its steps are the same."""

import io
import tracemalloc

import pytest
from support.command_line import function
from support.helpers import installed, mlir_opt
from support.logs import AFTER, BEFORE, TO_SPIRV, TWO, WHOLE, checked, dump, log_of, module, steps

from verify.commands.job import Job
from verify.decide import steps as deciding

EXPECTED = [
    ("add", "convert-arith-to-spirv", "proved"),
    ("rem", "convert-arith-to-spirv", "refuted"),
    ("add", "convert-func-to-spirv", "proved"),
    ("rem", "convert-func-to-spirv", "proved"),
]
ON_FUNCTIONS = "func.func(cse,convert-arith-to-spirv)"
NESTED = f"--pass-pipeline=builtin.module({ON_FUNCTIONS},convert-func-to-spirv,cse)"
ADD, SUB, MUL = (function("f", op) for op in ("addi", "subi", "muli"))
SWAPPED = ADD.replace("%a, %b", "%b, %a")


@pytest.mark.parametrize("passes", [(*TO_SPIRV, "--cse"), (NESTED,)], ids=["module", "function"])
@pytest.mark.parametrize(
    "flags",
    [
        (AFTER,),
        (BEFORE,),
        (AFTER, *WHOLE, "--mlir-print-debuginfo"),
        (BEFORE, *WHOLE),
        (BEFORE, AFTER, "--mlir-print-op-generic", "--mlir-print-debuginfo"),
        (AFTER, "--mlir-print-value-users", "--mlir-timing"),
    ],
    ids=" ".join,
)
def test_every_way_to_dump_gives_the_same_steps(passes, flags):
    assert sorted(steps(log_of(TWO, *passes, *flags))) == sorted(EXPECTED)


def test_an_old_compiler_names_only_the_classes_of_its_passes():
    text = TWO.replace("func.func", "func")
    flags = "--cse", "--convert-arith-to-spirv", "--print-ir-after-all"
    assert steps(log_of(text, *flags, tool=mlir_opt(14))) == EXPECTED[:2]


def test_the_newest_compiler_gives_the_options_of_its_passes():
    tool = installed("iree-opt", "pip install iree-base-compiler")
    text = ADD.replace("%a, %b", "%a, %a").replace("addi", "subi")
    log = log_of(text, "--canonicalize=top-down=false", BEFORE, AFTER, *WHOLE, tool=tool)
    [result] = checked(log).results
    assert (result["pass"], result["verdict"]) == ("canonicalize", "proved")
    assert "top-down=false" in result["passes"]


SAVED = {
    "crlf": lambda data: data.replace(b"\n", b"\r\n"),
    "bom": lambda data: b"\xef\xbb\xbf" + data,
    "other output": lambda data: data.replace(b"// ---", b"ninja: \xff {\nmodule {\n}\n// ---"),
}


@pytest.mark.parametrize("saved", SAVED)
def test_a_log_from_a_file_or_standard_input(saved, tmp_path, monkeypatch):
    data = SAVED[saved](log_of(TWO, *TO_SPIRV, AFTER).encode())
    (path := tmp_path / "a.log").write_bytes(data)
    assert steps(path) == EXPECTED
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(data)))
    assert Job().check("-").results[1]["verdict"] == "refuted"


def test_a_log_may_be_larger_than_a_file_and_is_not_held_in_memory(tmp_path):
    noise = ("x" * 4095 + "\n") * 256
    with (path := tmp_path / "a.log").open("w") as file:
        for _ in range(66):
            file.write(dump("same", module(ADD)) + dump("same", module(ADD)) + noise)
        file.write(dump("last", module(SUB)))
    steps(dump("a", ADD) + dump("b", SUB))  # So that what is imported does not count.
    tracemalloc.start()
    try:
        assert steps(path) == [("f", "last", "refuted")]
        assert tracemalloc.get_traced_memory()[1] < 8 * 2**20
    finally:
        tracemalloc.stop()


def test_what_did_not_change_is_not_parsed(monkeypatch):
    parsed, read = [], deciding.read
    monkeypatch.setattr(deciding, "read", lambda *given: parsed.append(1) or read(*given))
    still, names = function("still", "xori"), ADD.replace("%r", "%other")
    texts = [ADD, ADD, names, SWAPPED, SWAPPED, MUL.replace("%r", "%fresh")]
    log = "".join(dump(f"p{n}", module(still, text)) for n, text in enumerate(texts))
    assert steps(log) == [("f", "p3", "proved"), ("f", "p5", "refuted")]
    assert len(parsed) <= 3


def test_a_pass_that_removes_dead_ops_is_a_step_that_changed_nothing():
    dead = ADD.replace("  return", "  %unused = arith.muli %a, %a : i32\n  return")
    [step] = checked(dump("a", dead) + dump("b", ADD)).results
    assert (step["verdict"], step["changed"]) == ("proved", False)


def test_a_pass_that_only_reorders_constants_is_no_step():
    one, two = (f"  %c{n} = arith.constant {n} : i32\n" for n in (1, 2))
    body = "func.func @f() -> (i32, i32) {{\n{}{}  return %c1, %c2 : i32, i32\n}}\n"
    report = checked(dump("a", body.format(one, two)) + dump("b", body.format(two, one)))
    assert (report.results, report.exit_status()) == ([], 3)
    assert "nothing was checked" in report.document["warnings"][-1]


def test_a_change_in_an_alias_or_a_global_is_a_step():
    body = "func.func @f() -> i32 {\n  %c = arith.constant #c\n  return %c : i32\n}\n"
    log = "".join(dump(f"p{n}", f"#c = {n} : i32\n{module(body)}") for n in (1, 2))
    assert steps(log) == [("f", "p2", "refuted")]
    load = (
        "func.func @f() -> i32 {\n  %g = memref.get_global @g : memref<i32>\n"
        "  %r = memref.load %g[] : memref<i32>\n  return %r : i32\n}\n"
    )
    constant = 'memref.global "private" constant @g : memref<i32> = dense<{}>\n'
    log = "".join(dump(f"p{n}", module(constant.format(n), load)) for n in (1, 2))
    assert steps(log) == [("f", "p2", "refuted")]


def test_a_dump_that_is_cut_off_is_a_located_error():
    log = dump("a", module(ADD)) + dump("b", module(SWAPPED)) + dump("c", module(SUB))[:-20]
    report = checked(log)
    assert [each["verdict"] for each in report.results] == ["proved", "error"]
    assert report.results[1]["reason"] == "source:17:1: the dump is cut off"


def test_a_dump_that_cannot_be_read_is_a_gap_that_points_into_the_log():
    log = dump("a", module(ADD)) + dump("b", module(function("g"), ADD.replace("%b :", "%x :")))
    [result] = checked(log).results
    assert (result["verdict"], "source:16:" in result["reason"]) == ("unsupported", True)


def test_a_single_dump_saved_as_a_test_is_a_plain_file(tmp_path):
    for name, counts in (("a.mlir", {"proved": 1}), ("a.log", {})):
        (tmp_path / name).write_text(dump("cse", ADD))
        assert checked(tmp_path / name).counts == counts
