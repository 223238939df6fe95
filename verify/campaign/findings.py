"""A finding as it is stored and shown: its JSON entry, and the files of its folder."""

import json
import re
import shlex
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from reports.store import Folder
from verify.decide.result import Result
from verify.decide.settings import Settings
from verify.refinement.assumptions import ASSUMPTIONS
from verify.refinement.verdict import FINDINGS
from verify.semantics.bound import DEFAULT_TRIPS

if TYPE_CHECKING:
    from verify.campaign.triage.causes import Cause

Finding = dict[str, Any]


def entry(cause: "Cause") -> Finding:
    assert cause.example
    example = cause.example.as_json()
    kept = {name: value for name, value in example.items() if name not in ("file", "function")}
    blank = {"target": "", "passes": "", "blame": "", "count": 0}
    return {"id": cause.id, "title": cause.title, **blank, **kept, "cause": cause.key}


def worst_first(findings: Iterable[Finding]) -> list[Finding]:
    return sorted(findings, key=lambda finding: (FINDINGS.index(finding["verdict"]), finding["id"]))


def size(source: str) -> tuple[int, int]:
    return source.count("\n"), len(re.sub(r".*target_env.*", "", source))


def command(paths: list[str], result: Result | Finding, settings: Settings) -> str:
    """The `lanewise check` that shows the finding again."""
    fields = result if isinstance(result, dict) else vars(result)
    words = ["lanewise", "check", *paths]
    if fields.get("tool") not in (None, "", "built-in"):
        words += ["--tool", fields["tool"], f"--passes={fields['passes']}"]
    for name in sorted(ASSUMPTIONS.keys() - settings.options.assumptions):
        words += ["--no-assume", name]
    if settings.options.unroll != DEFAULT_TRIPS:
        words += ["--unroll", str(settings.options.unroll)]
    for dialect in settings.dialects:
        words += ["--dialect", dialect.reference]
    return shlex.join(words + ["--spirv-val"] * settings.spirv_val)


def store(finding: Finding, folder: Folder, settings: Settings) -> None:
    """One that no rewriter of ours gave is reproduced as a pair."""
    from reports.markdown import finding as markdown

    sides = ("source",) if finding.get("tool") else ("source", "target")
    paths = [str(folder.finding_path(finding["id"]) / f"{side}.mlir") for side in sides]
    finding["reproduce"] = command(paths, finding, settings)
    run = f"// RUN: mlir-opt %s {finding['passes']}".replace("\n", " ").rstrip()
    said = "".join(f"// {line}\n" for line in finding["reason"].splitlines())
    said = re.sub(r"\b(RUN|REQUIRES|XFAIL|UNSUPPORTED|DEFINE|REDEFINE):", r"\1 -", said)
    files = {
        "source.mlir": finding["source"],
        "target.mlir": finding["target"],
        "witness.json": json.dumps(finding["witness"], indent=2) + "\n",
        "reproducer.mlir": f"{run}\n\n{said}\n{finding['source']}",
        "report.md": markdown(finding),
    }
    folder.save_finding(finding["id"], files)
