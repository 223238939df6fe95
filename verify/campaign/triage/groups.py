"""The group that a reduced failure belongs to, by its id. The aim is one for each cause."""

from dataclasses import replace

from verify.campaign.ids import stable_id
from verify.campaign.triage.blaming import FOLD
from verify.campaign.triage.causes import Cause
from verify.refinement.verdict import Verdict


def grouped(cause: Cause, pattern: str | None) -> Cause:
    """`cause` is an essence. `pattern` is None where the compiler does not tell."""
    plain = cause.without_oddities()
    words, key = _named(plain, pattern)
    if not words:
        return replace(cause, group=plain.id)
    kind = [] if cause.verdict == Verdict.REFUTED else [cause.verdict]
    stem = " ".join([*kind, *words]).replace(" a ", " ").replace("convert-", "")
    return replace(cause, group=stable_id(stem, [cause.verdict, *key], longest=60))


def _named(cause: Cause, pattern: str | None) -> tuple[list[str], list[object]]:
    """The words of its id, and what sets it apart. Without words it goes by its ops."""
    manner = list(cause.manners)
    is_of_conversion = not cause.blame or "to-spirv" in cause.blame
    if cause.needs:  # These span many patterns, as does a rule that a conversion breaks.
        return [*cause.needs], cause.key
    if cause.rule and (is_of_conversion or not pattern):
        return [cause.blame, cause.rule], cause.key
    if pattern is None:
        stem = cause.id.rpartition("-")[0]
        return manner and [stem, *manner], cause.key
    if not pattern:
        return [cause.blame, *manner], [cause.blame, manner]
    family = pattern.partition("<")[0]
    if pattern.startswith(FOLD):  # One folder has a rule for each kind of operand.
        ops = sorted({op.partition("<")[0] for op in cause.ops})
        return [FOLD + pattern.rpartition(".")[2], *manner], [pattern, ops, manner]
    # A template's instances share their code, but not the op that each is given to emit.
    ops = list(cause.ops) if family != pattern and len(cause.ops) == 1 else []
    names = [op.partition("<")[0].rpartition(".")[2] for op in ops]
    return [family, *names, *manner], [family, ops, manner]
