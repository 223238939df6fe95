"""Deciding every case of one op."""

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from strategies.enumeration import Point, space
from verify.campaign import findings, op_names
from verify.campaign.progress import Progress
from verify.campaign.triage.blaming import patterns
from verify.campaign.triage.causes import Cause, discounted
from verify.campaign.triage.filing import annotated
from verify.campaign.triage.groups import grouped
from verify.campaign.workers import Submit, WorkerDied
from verify.decide.explain import explain
from verify.decide.judge import decide_all
from verify.decide.result import Result
from verify.decide.settings import Settings
from verify.faults import as_usage
from verify.refinement.verdict import Verdict
from verify.rewriters.program import Program
from verify.rewriters.protocol import Rewriter

_BATCH = 1000


def _decide(
    texts: list[str], rewriter: Rewriter, settings: Settings
) -> tuple[list[Result | Cause], int]:
    """Bare results, with a cause in place of a finding; and how many cases were changed.

    Only a cause's first keeps its example.
    """
    outcomes: list[Result | Cause] = []
    shown, changed = set(), 0
    table = settings.table
    programs = [Program.read(text, table) for text in texts]
    for result in decide_all(programs, rewriter, settings):
        result = discounted(result, table)
        changed += result.changed and result.verdict.is_decided
        if result.is_finding:
            cause = Cause.of(result, table).essence()
            outcomes.append(replace(cause, example=None) if cause in shown else cause)
            shown.add(cause)
        elif result.verdict == Verdict.ERROR and result.obstacle != "internal":
            outcomes.append(
                Result(Verdict.UNSUPPORTED, unsupported=("a case that the tool rejects",))
            )
        else:
            outcomes.append(Result(result.verdict, unsupported=result.unsupported))
    return outcomes, changed


def sweep(
    op: str,
    rewriter: Rewriter,
    settings: Settings,
    targets: Sequence[str] | None,
    submit: Submit,
    progress: Progress,
) -> dict[str, Any]:
    with as_usage():
        names = op_names.resolve([op], settings.table, rewriter.version)
        spaces = [space(name, targets) for name in names]
    points = list({point.text: point for each in spaces for point in each.cases()}.values())
    points.sort(key=lambda point: point.environment)  # A batch in one shares a module.
    batches = [points[start : start + _BATCH] for start in range(0, len(points), _BATCH)]
    jobs = [partial(_decide, [p.text for p in batch], rewriter, settings) for batch in batches]
    waits: deque[Callable[[], Any]] = deque(map(submit, jobs))
    cells: dict[tuple[str, str, str], Counter[str]] = defaultdict(Counter)
    counts, unsupported, causes = Counter[str](), Counter[str](), Counter[Cause]()
    changed = 0
    for batch, job in zip(batches, jobs, strict=True):
        try:
            outcomes, some = waits.popleft()()
        except WorkerDied:
            outcomes, some = submit(job)()
        changed += some
        for point, outcome in zip(batch, outcomes, strict=True):
            counts[outcome.verdict] += 1
            cells[_cell(point)][outcome.verdict] += 1
            if isinstance(outcome, Cause):
                causes[outcome] += 1
            else:
                unsupported.update(outcome.unsupported)
        progress(counts.total(), len(points), len(causes))
    said = ", ".join(f"{counts[verdict]:,} {verdict}" for verdict in Verdict if counts[verdict])
    return {
        "counts": dict(counts),
        "changed": changed,
        "findings": _findings(causes, rewriter, settings),
        "unsupported": dict(unsupported.most_common()),
        "sweep": {
            "op": op,
            "bound": " ".join(dict.fromkeys(each.bound for each in spaces)),
            "statement": f"all {len(points):,} cases: {said}",
            "cells": [
                {"target": target, "shape": shape, "element": element, "counts": dict(cell)}
                for (target, shape, element), cell in cells.items()
            ],
        },
    }


def _cell(point: Point) -> tuple[str, str, str]:
    return point.environment, point.shape, point.element


def _findings(causes: Counter[Cause], rewriter: Rewriter, settings: Settings) -> list[Any]:
    entries: dict[str, findings.Finding] = {}
    for cause, count in causes.items():
        assert cause.example
        [example] = explain([cause.example], rewriter, settings)
        pattern = patterns({0: example}, rewriter, settings, are_reduced=True).get(0)
        example = annotated(example, pattern or "", rewriter, settings)
        blamed = grouped(Cause.of(example, settings.table).essence(), pattern)
        entry = entries.setdefault(blamed.group, findings.entry(blamed))
        findings.learn(entry, blamed)
        entry["count"] += count
    return findings.worst_first(entries.values())
