"""Lowering many programs in few runs of a compiler. A failure costs only its own program."""

from collections.abc import Sequence
from dataclasses import replace

from verify.refinement.verdict import Verdict
from verify.tools.mlir_opt import diagnostics, pipelines
from verify.tools.mlir_opt.compiler import Compiler, Output
from verify.tools.mlir_opt.replies import (
    LATE,
    MARKER,
    PROGRESS_MARK,
    Reply,
    attribute,
    before_death,
    ir_in,
)
from verify.tools.process import Finished

_PROGRAMS_PER_TIMEOUT = 500
_PROGRAMS_IN_MODULES = 100  # What a run on modules of many functions counts for, besides those.
_STALL, _LEAST_STALL_SECONDS = 0.3, 1.0  # The first is in time-outs.
_UNVERIFIED = "--verify-each=false"


def compile_all(compiler: Compiler, texts: Sequence[str], passes: str) -> list[Output]:
    """mlir-opt exits 1 alike for a bad source, a refusal and invalid output. Reruns tell."""

    def rerun(numbers: list[int], flags: list[str]) -> dict[int, Reply]:
        again = _Runs(compiler, flags).many([texts[number] for number in numbers])
        return dict(zip(numbers, again, strict=True))

    flags = pipelines.split(passes)
    replies = _Runs(compiler, flags).many(texts)
    if all(reply.failed and not (reply.parsed or reply.death) for reply in replies):
        compiler.check_passes(passes)
    outcomes = dict(enumerate(map(_plain_outcome, replies)))
    unclear = [number for number, outcome in outcomes.items() if outcome is None]
    doubted = [number for number in unclear if not replies[number].parsed]
    options = [flag for flag in flags if "unregistered" in flag]
    for number, bare in rerun(doubted, options).items():
        reason = f"{compiler.name} rejects the source: {replies[number].said}"
        rejected = Output("", Verdict.ERROR, reason, "rejected")
        reply = replace(replies[number], parsed=True)
        outcomes[number] = rejected if bare.failed else _plain_outcome(reply)
    unclear = [number for number in unclear if outcomes[number] is None]
    for number, again in rerun(unclear, [*flags, _UNVERIFIED]).items():
        refused = again.failed and not again.death and again.said == replies[number].said
        verdict = Verdict.DECLINED if refused else Verdict.INVALID
        outcome = Output(ir_in(again.text) or "", verdict, replies[number].said)
        outcomes[number] = _plain_outcome(again) if again is LATE else outcome
    return [outcome for outcome in outcomes.values() if outcome]


def try_all(compiler: Compiler, texts: Sequence[str], passes: str) -> list[Reply]:
    """Without asking why one fails."""
    replies = _Runs(compiler, pipelines.split(passes), thorough=False).many(texts)
    return [replace(reply, text=ir_in(reply.text) or "") for reply in replies]


def unverified_output(compiler: Compiler, texts: Sequence[str], passes: str) -> list[str]:
    """What the passes make of each text, even if the verifier would reject it."""
    replies = _Runs(compiler, [*pipelines.split(passes), _UNVERIFIED]).many(texts)
    return [ir_in(reply.text) or "" for reply in replies]


class _Runs:
    """The runs for one list of texts. `thorough` spends more of them on each failure.

    Each hang costs a time-out, so a campaign gives up the rest of the list after the first.
    """

    def __init__(self, compiler: Compiler, flags: list[str], *, thorough: bool = True) -> None:
        self.compiler, self.flags, self.thorough = compiler, flags, thorough
        self.has_given_up = False

    def many(self, texts: Sequence[str]) -> list[Reply]:
        replies: dict[int, Reply] = {}
        pending = list(range(len(texts)))
        while len(pending) > self.thorough and not self._is_over:
            rest = [texts[number] for number in pending]
            finished, death = self._together(rest)
            started = min(finished.stderr.count(PROGRESS_MARK), len(rest))
            if death and started:
                replies[pending[started - 1]] = self._fatal(rest[started - 1], finished, death)
                found = before_death(rest[:started], finished)
            elif not (found := (before_death if death else attribute)(rest, finished)):
                halves = rest[: len(rest) // 2], rest[len(rest) // 2 :]
                if self.thorough:
                    replies.update(
                        zip(pending, self.many(halves[0]) + self.many(halves[1]), strict=True)
                    )
                break
            for number, reply in zip(pending, found, strict=False):
                # An error without a location names no chunk, so only a run of its own tells why.
                unexplained = reply.failed and not reply.errors
                replies[number] = self._alone(texts[number]) if unexplained else reply
            pending = [number for number in pending if number not in replies]
        return [replies.get(number) or self._alone(text) for number, text in enumerate(texts)]

    @property
    def _is_over(self) -> bool:
        return self.has_given_up or self.compiler.seconds_left <= 0

    def _together(self, texts: Sequence[str]) -> tuple[Finished, str]:
        """A batch gets less patience: running out only has its programs tried apart."""
        text, timeout = MARKER.join(texts), self.compiler.timeout
        weight = len(texts) + (0 if self.thorough else _PROGRAMS_IN_MODULES)
        seconds = timeout * (0.5 + weight / _PROGRAMS_PER_TIMEOUT) + (len(text) >> 20)
        stall = max(timeout * _STALL, _LEAST_STALL_SECONDS)
        finished = self.compiler.run(text, [*self.flags, "--split-input-file"], seconds, stall)
        self.has_given_up |= finished.status is None and not self.thorough
        return finished, diagnostics.death(finished, seconds)

    def _fatal(self, text: str, finished: Finished, death: str) -> Reply:
        is_trusted = self.compiler.trusts_crashes or not self.thorough
        if is_trusted and finished.status is not None:
            return Reply(death=death, parsed=True)
        return self._alone(text)

    def _alone(self, text: str) -> Reply:
        if self._is_over or not self.thorough:
            return LATE
        seconds = self.compiler.timeout + (len(text) >> 20)
        is_cut_short = self.compiler.seconds_left < seconds
        finished = self.compiler.run(text, self.flags, seconds)
        was_ended = finished.status is None
        if was_ended and is_cut_short and not finished.cap:
            return LATE
        self.has_given_up |= was_ended and self.compiler.deadline is not None
        return Reply(
            (finished.stdout.decode(errors="replace") or "\n") if finished.status == 0 else "",
            [message for *_, message in diagnostics.errors(finished.stderr)],
            diagnostics.death(finished, seconds),
            parsed=PROGRESS_MARK in finished.stderr,
            obstacle="hung" if was_ended else "",
        )


def _plain_outcome(reply: Reply) -> Output | None:
    if reply is LATE:
        return Output("", Verdict.UNSUPPORTED, "the time ran out", reply.obstacle)
    if reply.death:
        return Output("", Verdict.CRASH, f"the tool {reply.death}", reply.obstacle)
    if not reply.failed:
        text = ir_in(reply.text)
        return (
            Output(text) if text else Output(reply.text, Verdict.INVALID, "the output is cut off")
        )
    if diagnostics.is_refusal(reply.errors):
        return Output("", Verdict.DECLINED, reply.said)
    if reply.parsed and diagnostics.is_the_verifiers(reply.said):
        return Output("", Verdict.INVALID, reply.said)
    return None
