"""The C++ pattern, or the fold, that is at fault in the pass that a finding blames."""

import shlex
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

from strategies.ops.bodies import SCAFFOLDING
from verify.campaign.triage.reducer.search import Effort
from verify.campaign.triage.reducing import Reduction
from verify.campaign.triage.traits import is_filler
from verify.decide.explain import Findings, by_passes, recurring
from verify.decide.result import Result
from verify.decide.settings import Settings
from verify.ir.program import Operation
from verify.refinement.verdict import Verdict
from verify.rewriters.program import Program
from verify.rewriters.protocol import Rewriter
from verify.tools.mlir_opt import actions, pipelines
from verify.tools.mlir_opt.actions import Try
from verify.tools.mlir_opt.compiler import Compiler

FOLD = "fold of "

_ONLY_FOLDS = "--canonicalize=region-simplify=disabled"
_CUTS = Effort(4, 36, thorough=False)
_CUTS_OF_A_CRASH = Effort(3, 8, thorough=False, joins=False)
_SECONDS_OF_A_HANG = 2.0
_ACCESSES = ("load", "store")


def patterns(
    findings: Findings, rewriter: Rewriter, settings: Settings, *, are_reduced: bool = False
) -> dict[int, str]:
    """For those where the compiler tells. It is "" where the pass has neither pattern nor fold."""
    compiler = rewriter.compiler
    if not (findings and compiler and actions.has_log(compiler)):
        return {}
    blame = _Blame(rewriter, compiler, settings, are_reduced)
    crashes = {n: f for n, f in findings.items() if f.verdict == Verdict.CRASH and f.blame}
    found = {number: name for number, f in crashes.items() if (name := blame.of_crash(f))}
    others = {n: f for n, f in findings.items() if f.blame and not (n in found or f.obstacle)}
    for passes, group in by_passes(others, _up_to_the_blamed).items():
        found |= blame.of_output({n: replace(f, passes=passes) for n, f in group.items()})
    return found


def _up_to_the_blamed(finding: Result) -> str:
    """If it runs twice, up to its second run: the first is then searched too."""
    flags = pipelines.split(finding.passes)
    places = [at for at, flag in enumerate(flags) if flag == finding.blame] or [len(flags)]
    options = [flag for flag in flags[places[-1] + 1 :] if "unregistered" in flag]
    return shlex.join(options + flags[: places[-1] + 1])


def _before_the_blamed(finding: Result) -> str:
    flags = pipelines.split(finding.passes)
    first = flags.index(finding.blame) if finding.blame in flags else 0
    return shlex.join(flags[:first])


class _Blame:
    def __init__(
        self, rewriter: Rewriter, compiler: Compiler, settings: Settings, are_reduced: bool
    ) -> None:
        self._rewriter, self._compiler, self._settings = rewriter, compiler, settings
        self._are_reduced = are_reduced

    def of_crash(self, crash: Result) -> str:
        """The try that had not returned. A tool that dies between tries is blamed as for output."""
        compiler, hangs = self._compiler, crash.obstacle == "hung"
        if hangs:
            compiler = replace(compiler, timeout=min(compiler.timeout, _SECONDS_OF_A_HANG))
        log = actions.logged_to_the_end(compiler, crash.source, crash.passes)
        if log.output:
            return ""
        if hangs and (looping := actions.looping(log)):
            return looping.pattern
        if log.pending:
            return log.pending.pattern
        return self._fold(crash) if hangs and log.is_rewriting else ""

    def of_output(self, findings: Findings) -> dict[int, str]:
        """For findings with the same passes, of which the last is blamed."""
        some = next(iter(findings.values()))
        before, texts = _before_the_blamed(some), [each.source for each in findings.values()]
        logs = actions.logged(self._compiler, texts, some.passes)
        for at, each in enumerate(findings.values()):
            if each.verdict == Verdict.CRASH:
                logs[at] = actions.logged_to_the_end(self._compiler, each.source, each.passes)
        earlier = actions.logged(self._compiler, texts, before) if before else []
        starts = dict(zip(findings, (len(log.tries) for log in earlier), strict=False))
        no_more = {n: f"{before} {actions.only_the_first(starts.get(n, 0))}" for n in findings}
        folded = self._shown(findings, {n: f"{no_more[n]} {_ONLY_FOLDS}" for n in findings})
        # What shows without any pass is a fault in reading or printing.
        unowned = self._shown(findings, {number: no_more[number] for number in folded})
        found = {n: self._fold(self._reduced(f)) for n, f in folded.items() if n not in unowned}
        greedy: dict[int, dict[int, Try]] = {}
        for number, log in zip(findings, logs, strict=True):
            if number in folded or not log.passes:
                continue
            own = islice(enumerate(log.tries, 1), starts.get(number, 0), None)
            fired = {count: each for count, each in own if each.is_last}
            if fired and not all(each.is_greedy for each in fired.values()):
                found[number] = self._in_conversion(findings[number], [*fired.values()])
            elif fired or pipelines.CANONICALIZE not in some.blame:  # That one always has folds.
                greedy[number] = {starts.get(number, 0): _NO_TRY, **fired}
        # Where a pass has patterns and none is at fault, nothing is known.
        first = self._bisected(findings, greedy)
        return found | {n: name for n, name in first.items() if name or len(greedy[n]) == 1}

    def _shown(self, findings: Findings, passes: dict[int, str]) -> Findings:
        """Those that show under the passes that are given for each."""
        shown: Findings = {}
        asked = {number: replace(findings[number], passes=passes[number]) for number in passes}
        for flags, group in by_passes(asked, lambda finding: finding.passes).items():
            tool = self._rewriter.with_passes(flags)
            shown |= recurring(group, tool, self._settings, any_rule=True)
        return shown

    def _bisected(self, findings: Findings, tries: dict[int, dict[int, Try]]) -> dict[int, str]:
        """The first try after which the finding shows. Each is keyed by its count."""
        left = {number: list(each) for number, each in tries.items()}
        while unsettled := {number: counts for number, counts in left.items() if counts[1:]}:
            middles = {number: (len(counts) - 1) // 2 for number, counts in unsettled.items()}
            cut = {
                number: f"{findings[number].passes} {actions.only_the_first(left[number][at])}"
                for number, at in middles.items()
            }
            shown = self._shown(findings, cut)
            for number, at in middles.items():
                left[number] = left[number][: at + 1] if number in shown else left[number][at + 1 :]
        return {number: tries[number][count].pattern for number, [count] in left.items()}

    def _in_conversion(self, finding: Result, fired: Sequence[Try]) -> str:
        """One that is cut short fails, so this goes by the op that the fault cannot do without."""
        if len({each.op for each in fired if not _is_frame(each.op)}) > 1 and not self._are_reduced:
            finding = self._reduced(finding)
            [log] = actions.logged(self._compiler, [finding.source], finding.passes)
            steps = {each.step for each in fired}
            fired = [each for each in log.tries if each.is_last and each.step in steps] or fired
        ranks = {op.name: rank for rank, op in enumerate(self._suspects(finding))}
        written = {self._written(name): rank for name, rank in ranks.items()}
        return max(
            reversed(fired),
            key=lambda x: (not _is_frame(x.op), written.get(x.op, -1), not x.is_greedy),
        ).pattern

    def _written(self, name: str) -> str:
        return self._settings.table.written(name, self._compiler.version)

    def _reduced(self, finding: Result) -> Result:
        if self._are_reduced or len({op.name for op in self._suspects(finding)}) < 2:
            return finding
        effort = _CUTS_OF_A_CRASH if finding.verdict == Verdict.CRASH else _CUTS
        return Reduction(finding, self._rewriter, self._settings).of_program(effort)

    def _fold(self, finding: Result) -> str:
        suspects = self._suspects(finding)
        return FOLD + self._written(suspects[-1].name) if suspects else ""

    def _suspects(self, finding: Result) -> list[Operation]:
        """The likeliest last: an op with regions, a view, and else the one that uses the others."""
        ops: Iterator[Operation] = Program.read(finding.source, self._settings.table).placed.walk()
        own = [op for op in ops if not _is_frame(op.name) and op.name != "ub.poison"]
        has_memory = any(op.name.endswith(_ACCESSES) for op in own)

        def rank(op: Operation) -> tuple[bool, bool, bool]:
            only_shows = has_memory and (op.name in SCAFFOLDING or "alloc" in op.name)
            return bool(op.regions), not only_shows, not op.name.endswith(_ACCESSES)

        return sorted(own, key=rank)


_NO_TRY = Try("", "", True, True, 0, "")


def _is_frame(op: str) -> bool:
    return is_filler(op) or op.endswith(("func", "module", "unrealized_conversion_cast"))
