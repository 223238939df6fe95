"""IREE's bugs in docs/findings.md: each reproducer shows in its log, and on the device."""

import re
import subprocess
from pathlib import Path

import pytest
from support.helpers import installed
from support.logs import WHOLE, checked

REPRODUCERS = sorted((Path(__file__).parents[1] / "findings" / "iree").glob("*.mlir"))
MANUAL = Path(__file__).parents[2] / "docs" / "findings.md"


def claim(path):
    return re.search(r"^// (refuted|proved) at (\S+)$", path.read_text(), re.M).groups()


def noted(path, label):
    return re.findall(rf"^// {label}: (.+)$", path.read_text(), re.M)


def output(program, package, *arguments):
    command = [installed(program, f"pip install {package}"), *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=True)


@pytest.mark.parametrize("path", REPRODUCERS, ids=lambda path: path.stem)
def test_iree_has_the_bug(path, tmp_path):
    (verdict, name), module = claim(path), tmp_path / "k.vmfb"
    dumps = [f"--mlir-print-ir-{moment}={name}" for moment in ("before", "after")]
    flags = ["--iree-hal-target-device=vulkan", *WHOLE, *dumps, "-o", module]
    report = checked(output("iree-compile", "iree-base-compiler", path, *flags).stderr, timeout=600)
    assert [(each["verdict"], each["pass"]) for each in report.results] == [(verdict, name)]
    assert ("whole words" in report.render("json")) == (verdict == "proved")

    inputs = [f"--input={each}" for each in noted(path, "input")]
    flags = ["--device=vulkan", f"--module={module}", "--function=main", *inputs]
    given = output("iree-run-module", "iree-base-runtime", *flags).stdout.splitlines()[-1]
    [right] = noted(path, "right")
    assert given.partition("=")[0] == right.partition("=")[0]
    assert given != right


def test_the_manual_has_a_row_for_each_reproducer():
    rows = re.findall(r"^\| \[.*\]\(\.\./tests/findings/iree/(\S+)\) \|", MANUAL.read_text(), re.M)
    assert sorted(rows) == [path.name for path in REPRODUCERS]
