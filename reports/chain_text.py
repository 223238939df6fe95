"""The chains of a log, for a terminal."""

from collections.abc import Callable, Iterator, Sequence
from textwrap import wrap

from reports import document as doc
from reports.chains import PassChain
from reports.document import joined

Paint = Callable[[str, str], str]

_MANY_CHAINS = 12
_NAMED_FUNCTIONS = 5
_LONGEST_PASS = 44
_LONGEST_LINE = 120
_LONGEST_OP = 76


def paragraphs(chains: Sequence[PassChain], paint: Paint, verbose: bool) -> Iterator[list[str]]:
    """In brief, functions of which nothing is known are only named, unless that is all of them."""
    unchecked = [] if verbose else [chain for chain in chains if chain.is_unchecked]
    unchecked = [] if len(unchecked) == len(chains) <= _NAMED_FUNCTIONS else unchecked
    if unchecked:
        yield list(_unchecked(unchecked, paint))
    shown = chains[len(unchecked) :]
    if not verbose and len(shown) > _MANY_CHAINS:
        rest = [chain for chain in shown if chain.verdict != "proved"]
        if hidden := len(shown) - len(rest):
            count = doc.plural(hidden, "function")
            yield [paint(f"{count} proved at every step, which --verbose lists", "dim")]
        shown = rest
    for chain in shown:
        yield list(_chain(chain, paint, verbose))


def _unchecked(chains: Sequence[PassChain], paint: Paint) -> Iterator[str]:
    steps = doc.plural(sum(chain.gaps for chain in chains), "step")
    yield paint(f"not checked at all: {doc.plural(len(chains), 'function')}, {steps}", "bold")
    for chain in chains[:_NAMED_FUNCTIONS]:
        reason = doc.one_line(doc.reason(chain.steps[0]))
        yield cut(f"  {chain.name}  {doc.plural(chain.gaps, 'step')}: {reason}")
    rest = len(chains[_NAMED_FUNCTIONS:])
    yield paint(
        "  " + joined([rest and f"{rest:,} more", "--verbose lists each step"], "; "), "dim"
    )


def _chain(chain: PassChain, paint: Paint, verbose: bool) -> Iterator[str]:
    yield f"{paint(chain.name, 'bold')}  {paint(chain.statement, chain.verdict)}"
    stretches = list(chain.stretches(folded=not verbose))
    names = [x.passes if len(x.steps) == 1 else f"{len(x.steps)} steps" for x in stretches]
    numbers = max(len(each.numbers) for each in stretches)
    verdicts = max(len(each.verdict) for each in stretches)
    passes = min(max(map(len, names)), _LONGEST_PASS)
    margin = " " * (numbers + verdicts + 8)
    for stretch, name in zip(stretches, names, strict=True):
        verdict = paint(stretch.verdict.ljust(verdicts), stretch.verdict)
        width = passes if len(stretch.steps) == 1 else 0
        rest = f"{name:{width}}  {stretch.remark}".rstrip()
        yield f"  {stretch.numbers:>{numbers}}  {verdict}  {rest if verbose else cut(rest)}"
        if len(stretch.steps) > 1:
            lines = wrap(stretch.passes, _LONGEST_LINE - len(margin), break_on_hyphens=False)
            yield from (margin + paint(line, "dim") for line in lines)


def cut(line: str) -> str:
    return line if len(line) <= _LONGEST_LINE else line[: _LONGEST_LINE - 1] + "…"


def _with_its_type(line: str) -> str:
    """Cut, but not so that a change of the type is lost."""
    op, colon, type = line.rpartition(" : ")
    if len(line) <= _LONGEST_LINE or not colon or len(op) <= _LONGEST_OP:
        return cut(line)
    return cut(f"{op[: max(_LONGEST_OP, _LONGEST_LINE - len(type) - 4)]}… : {type}")


def diff(lines: Sequence[str], paint: Paint, verbose: bool) -> list[str]:
    styles = {"+": "proved", "-": "removed", "@": "dim", "…": "dim"}
    shown = lines if verbose else map(_with_its_type, lines)
    return [paint(line, styles.get(line[:1], "")) for line in shown]
