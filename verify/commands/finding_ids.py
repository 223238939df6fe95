"""The id of a finding of `check`: one function, going wrong in one way, under any names."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from verify.campaign.ids import stable_id
from verify.decide.result import Result
from verify.ir.errors import ReadError
from verify.ir.text.anonymous import anonymous
from verify.ir.text.reader import read
from verify.ir.text.regex import Regex
from verify.ir.text.syntax import OpTable
from verify.refinement.verdict import Verdict
from verify.semantics.definition import OpDef

_OP = Regex(r'= "?(?:\w+\.)*(?![cC]onstant\b)(\w+)["\s]')
_PARTICULARS = Regex(r"[%@^][\w$.-]+|\S*/\S*|\d[\w.]*")


def identified(result: Result, table: OpTable[OpDef], sources: Iterable[str] = ()) -> Result:
    """With its id, and the ids that it had when they were digests of its name and of a source."""
    source = _functions(result.source, table)
    key = [result.verdict, anonymous(source), *_way(result, table)]
    ops = _OP.findall(source.partition("\n")[2])
    stem = result.pass_name or (ops[-1] if ops else result.verdict)
    former = (
        [Path(result.file).name, result.function, result.verdict, result.blame, text]
        for text in dict.fromkeys(sources)
    )
    former_ids = tuple(stable_id(result.function, each) for each in former)
    return replace(result, id=stable_id(stem, key), former_ids=former_ids)


def _way(result: Result, table: OpTable[OpDef]) -> list[str]:
    """How it goes wrong. A witness would not do: solvers give one of many."""
    if result.verdict == Verdict.REFUTED:
        return [anonymous(_functions(result.target, table))]
    said = result.rule or result.obstacle or result.reason.partition("\n")[0]
    return [result.pass_name or result.blame, _PARTICULARS.sub("", said)]


def _functions(text: str, table: OpTable[OpDef]) -> str:
    """Without the modules, which are printed or left out by whoever wrote the text."""
    with suppress(ReadError):
        spans = [slice(*placed.function.span) for placed in read(text, table).functions()]
        return "\n".join(text[span] for span in spans)
    return text
