"""Assertions for property tests."""

import random
import sys
import warnings
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from typing import Unpack

import hypothesis
from hypothesis import HealthCheck, Phase
from hypothesis.errors import NoSuchExample
from hypothesis.strategies import SearchStrategy

from reports.store import FORMAT
from verify.api import SharedFlags
from verify.commands.job import FUZZ_TIMEOUT, UNCHANGED, Job
from verify.commands.report import Report
from verify.decide.judge import decide_all
from verify.decide.result import Result
from verify.faults import UsageError
from verify.ir.errors import Source
from verify.refinement.verdict import Verdict
from verify.rewriters.built_in import BuiltIn
from verify.rewriters.function import TextToText, as_rewriter
from verify.rewriters.program import Program


def assert_preserves(
    program: str,
    rewriter: TextToText | None = None,
    *,
    require_proof: bool = False,
    **flags: Unpack[SharedFlags],
) -> Report:
    """Fail on a finding or a malformed program; with `require_proof`, on all but `proved`."""
    __tracebackhide__ = True
    report = Job(rewriter=rewriter, explain=False, **flags).check(Source(program, "program"))
    if hypothesis.currently_in_test_context():
        # An older compiler may not take every generated program.
        hypothesis.assume(all(result.get("obstacle") != "rejected" for result in report.results))
        for verdict in report.counts:
            hypothesis.event(verdict)
    if report.exit_status(require_proof=require_proof) in (1, 2, 3)[: 2 + require_proof]:
        raise AssertionError(f"the rewriter does not preserve this program\n\n{program}\n{report}")
    said = [text for text in report.document["warnings"] if text != UNCHANGED]
    for result in report.results:
        if not result["verdict"].is_decided:
            said.append(
                f"the program was not checked: it is {result['verdict']}: {result['reason']}"
            )
    for text in said:
        warnings.warn(text, stacklevel=2)
    return report


def assert_all_preserve(
    programs: SearchStrategy[str],
    rewriter: TextToText | None = None,
    *,
    examples: int = 1000,
    seed: int | None = None,
    **flags: Unpack[SharedFlags],
) -> Report:
    """Decide many drawn programs in one batch, and fail with the smallest finding.

    It fails too if none was proved or tested. A failing program is kept in Hypothesis's
    database, and is tried first the next time.
    """
    __tracebackhide__ = True
    if baseline := flags.get("baseline"):
        raise UsageError(
            f"a baseline such as {baseline} lists a campaign's causes: use verify.fuzz"
        )
    caller, profile = sys._getframe(1).f_code, hypothesis.settings()
    key, database = f"{caller.co_filename}:{caller.co_qualname}".encode(), profile.database
    if seed is None:
        seed = 0 if profile.derandomize else random.SystemRandom().getrandbits(32)
    settings = Job(**flags).settings(FUZZ_TIMEOUT, minimal=False)
    results: dict[str, Result] = {}

    def failing(texts: Sequence[str]) -> list[str]:
        new = [text for text in dict.fromkeys(texts) if text not in results]
        read = [Program.read(text, settings.table) for text in new]
        decided = decide_all(read, as_rewriter(rewriter or BuiltIn()), settings)
        results.update(zip(new, decided, strict=True))
        return [text for text in texts if _fails(results[text])]

    def search(condition: object) -> str:
        return hypothesis.find(
            programs,
            condition,  # type: ignore[arg-type]
            random=random.Random(seed),
            settings=hypothesis.settings(
                max_examples=examples,
                database=None,
                deadline=None,
                phases=(Phase.generate, Phase.shrink),
                suppress_health_check=list(HealthCheck),
            ),
        )

    failures = failing([text.decode() for text in database.fetch(key)] if database else [])
    if not failures:
        drawn: list[str] = []
        with suppress(NoSuchExample):
            search(drawn.append)
        if failures := failing(drawn):
            with suppress(NoSuchExample):  # The same seed draws the same, against known verdicts.
                failures = [search(lambda text: failing([text]))]
    if failures:
        if database:
            database.save(key, failures[0].encode())
        report = Job(rewriter=rewriter, **flags).check(Source(failures[0], "program"))
        raise AssertionError(
            f"the rewriter does not preserve this program\n\n{failures[0]}\n{report}"
        )
    counts = Counter(
        result.verdict for result in results.values() if result.verdict != Verdict.ERROR
    )
    changed = sum(x.changed and x.verdict.is_decided for x in results.values())
    document = {"format": FORMAT, "counts": dict(counts), "changed": changed}
    report = Report(document | {"results": [], "findings": []})
    if not report.ok:
        raise AssertionError(f"nothing was proved or tested: {dict(counts)}")
    if not changed:
        warnings.warn(UNCHANGED, stacklevel=2)
    return report


def _fails(result: Result) -> bool:
    return result.is_finding or (result.verdict == Verdict.ERROR and not result.untried)
