"""The bugs of mlir-opt-22 that the manual lists, each with the group that it would join."""

import json
import re
from collections.abc import Iterator
from math import inf
from pathlib import Path
from typing import Any, NamedTuple
from zlib import crc32

import verify
from verify.campaign import findings
from verify.campaign.triage.causes import Cause
from verify.campaign.triage.triaging import Triage
from verify.commands.loading import load
from verify.decide.judge import decide_all
from verify.decide.settings import Settings
from verify.refinement.verdict import FINDINGS
from verify.rewriters.program import Program

TOOL = verify.Tool("mlir-opt-22")
ROOT = Path(__file__).parents[1]
_IN_22 = re.compile(rf"^// (?:{'|'.join(FINDINGS)}) in [\d, ]*22\b", re.M)


class Bug(NamedTuple):
    name: str
    group: str
    sign: Cause
    is_miscompile: bool

    @property
    def is_held_out(self) -> bool:
        """About a third, which nobody should look at while tuning the generator."""
        return crc32(self.name.encode()) % 3 == 0

    def is_in(self, finding: dict[str, Any]) -> bool:
        signs = findings.signs(finding)
        return finding["id"] == self.group or any(x.key == self.sign.key for x in signs)


def known_bugs(folder: Path) -> list[Bug]:
    """Reducing a reproducer takes a second, so the folder keeps what came of it."""
    path = folder / "groups.json"
    groups = json.loads(path.read_text()) if path.exists() else {}
    listed = {each.stem: each for each in sorted((ROOT / "tests" / "findings").glob("*.mlir"))}
    for name in listed.keys() - groups.keys():
        groups[name] = [[cause.group, cause.key] for cause in _causes(listed[name])]
        path.write_text(json.dumps(groups))
    manual = (ROOT / "docs" / "findings.md").read_text().partition("## Counted apart")[0]
    return [
        Bug(name, group, Cause.from_key(key), f"/{name}.mlir)" in manual.partition("## Wrong")[2])
        for name in listed
        for group, key in groups[name]
    ]


def _causes(path: Path) -> Iterator[Cause]:
    """None for a bug that 22 lacks, or that needs `--strict`."""
    source, settings = load(path), Settings()
    if _IN_22.search(source.text):
        [tool] = TOOL.for_file(source)
        [result] = decide_all([Program.read(source.text, settings.table)], tool, settings)
        failures = {0: result} if result.is_finding else {}
        yield from dict(Triage(TOOL.confining(), settings, [], inf).causes(failures)).values()
