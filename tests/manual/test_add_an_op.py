"""The "Add an op" example of docs/architecture.md works as it is written."""

import json
import re
import shutil
import sys

from support.command_line import ENV, ROOT, run


def test_three_blocks_in_three_files_make_an_op_that_sweeps_prove(tmp_path):
    for package in ("verify", "strategies", "reports"):
        shutil.copytree(ROOT / package, tmp_path / package)
    section = (ROOT / "docs" / "architecture.md").read_text().partition("## Add an op")[2]
    blocks = re.findall(r"goes in `([\w/.]+)`.*?```python\n(.*?)```", section, re.S)
    assert len(blocks) == 3
    for name, code in blocks:
        with open(tmp_path / name, "a") as file:
            file.write(f"\n\n{code}")
    script = "import verify; print(verify.sweep('arith.andn', target='shader').render('json'))"
    finished = run(sys.executable, "-c", script, cwd=tmp_path, env=ENV | {"PYTHONPATH": ""})
    assert finished.returncode == 0, finished.stderr
    counts = json.loads(finished.stdout)["counts"]
    assert counts["proved"] > 10
    assert counts.keys() <= {"proved", "declined"}
