"""A finding as it is stored and shown: its JSON entry, and the files of its folder."""

import json
import re
import shlex
from collections.abc import Iterable
from dataclasses import replace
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

_HISTORY = ("id", "group", "count", "first_seen")


def entry(cause: "Cause") -> Finding:
    assert cause.example
    example = cause.example.as_json()
    kept = {name: value for name, value in example.items() if name not in ("file", "function")}
    blank = {"target": "", "passes": "", "blame": "", "count": 0}
    finding = {"id": cause.group, "title": cause.title, **blank, **kept, "cause": cause.key}
    learn(finding, cause)
    return finding


def signs(finding: Finding) -> "list[Cause]":
    """Each way in which its cause has shown."""
    from verify.campaign.triage.causes import Cause

    keys = finding.get("signs") or [finding["cause"]]
    return [replace(Cause.from_key(key), group=finding["id"]) for key in keys]


def history(finding: Finding) -> Finding:
    """What stays when a finding gets another example."""
    kept = {name: finding[name] for name in _HISTORY if name in finding}
    return kept | {"signs": finding.get("signs") or [finding["cause"]]}


def learn(finding: Finding, cause: "Cause") -> bool:
    """Note one more sign of its cause, and the id that format 1 gave that. Says if it is new."""
    if cause.example:
        finding["group"] = cause.group
    keys = finding.get("signs") or [finding["cause"]]
    finding["signs"] = keys if cause.key in keys else [*keys, cause.key]
    if former := sorted(
        {id for each in signs(finding) for id in each.former_ids} - {finding["id"]}
    ):
        finding["former_ids"] = former
    return cause.key not in keys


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
    from reports.reproducer import compiler_command, lit_test

    sides = ("source",) if finding.get("tool") else ("source", "target")
    paths = [str(folder.finding_path(finding["id"]) / f"{side}.mlir") for side in sides]
    finding["reproduce"] = command(paths, finding, settings)
    if alone := compiler_command(finding, paths[0]):
        finding["compiler_command"] = alone
    files = {
        "source.mlir": finding["source"],
        "target.mlir": finding["target"],
        "witness.json": json.dumps(finding["witness"], indent=2) + "\n",
        "reproducer.mlir": lit_test(finding),
        "report.md": markdown(finding),
    }
    folder.save_finding(finding["id"], files)
