"""The view for a terminal. It imports only the standard library, so that `check` starts fast."""

import textwrap
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, zip_longest

from reports import chain_text, chains, coverage, listing, reproducer, summary, witness
from reports import document as doc
from reports.document import Record, joined, one_line

WIDTH = 100
MANY_RESULTS = 40
_BRIEF_LINES = 14
_DIFF_LINES = 90
_BRIEF_NAMES = 10
_LONGEST_NAME = 60
_SIDE_BY_SIDE = 140

_STYLES = {
    **dict.fromkeys((*doc.FINDING_KINDS, "error"), "1;31"),
    **dict.fromkeys(("unsupported", "tested", "vacuous"), "33"),
    "declined": "36",
    "removed": "31",
    "proved": "32",
    "bold": "1",
    "dim": "2",
}


def render(document: Record, *, colour: bool = False, verbose: bool = False) -> str:
    """The details, then the summary, which is what stays on the screen."""
    if document.get("command") == "reduce" and document.get("findings"):
        return "\n// -----\n\n".join(map(reproducer.plain, document["findings"]))
    document = doc.printable(document)
    view = _View(colour, verbose)
    found = doc.findings(document)
    opened = (each for each in chains.first_wrong(document) if doc.is_open(each))
    in_full = found if verbose else [each for each in opened if "now" not in each]
    results = document.get("results")
    # One finding in full needs no index.
    listed = [] if len(results or found) == len(in_full) == 1 else results or found
    paragraphs = [
        *map(view.finding, in_full),
        *chain_text.paragraphs(chains.chains(document), view.paint, verbose),
        view.results(doc.runs([x for x in listed if "pass" not in x]))
        if results
        else view.causes(listed),
        view.names("unsupported", [f"{name} ({n:,})" for name, n in doc.unsupported(document)]),
        view.reach(document),
        *map(view.sweep_map, coverage.sweep_maps(document)),
        *(view.aside(*each) for each in summary.asides(document).items()),
        view.summary(document),
    ]
    return joined(("\n".join(lines) for lines in paragraphs), "\n\n") + "\n"


def finding(finding: Record) -> str:
    """One finding in full, without colour."""
    return "\n".join(_View(colour=False, verbose=True).finding(doc.printable(finding))) + "\n"


@dataclass(frozen=True)
class _View:
    colour: bool
    verbose: bool

    def paint(self, text: str, style: str) -> str:
        code = _STYLES.get(style)
        return f"\x1b[{code}m{text}\x1b[0m" if self.colour and code and text else text

    def clip(self, lines: list[str]) -> list[str]:
        return listing.clipped(lines, None if self.verbose else _BRIEF_LINES)

    def finding(self, finding: Record) -> Iterator[str]:
        verdict, compiler = finding["verdict"], doc.compiler(finding)
        title = [self.paint(verdict, verdict), self.paint(doc.name(finding), "bold")]
        yield joined([*title, compiler and f"({compiler})"], "  ")
        shown = finding.get("witness")
        explained = bool(shown) and "actual" in finding["witness"]
        blocks = [
            self.change(finding) or self.clip(listing.ops(finding.get("source", ""))),
            [
                *self.values(shown or {}),
                *([] if explained else self.reason(doc.reason(finding))),
            ],
            [] if "pass" in finding else self.lowerings(finding),
            finding.get("stack", "").splitlines() if self.verbose else [],
            list(self.notes(finding)),
        ]
        for block in filter(None, blocks):
            yield ""
            yield from (f"  {line}".rstrip() for line in block)

    def change(self, finding: Record) -> list[str]:
        lines = listing.clipped(chains.diff(finding), None if self.verbose else _DIFF_LINES)
        return chain_text.diff(lines, self.paint, self.verbose)

    def reason(self, text: str) -> list[str]:
        """A traceback says most at its end, so it is never cut."""
        return text.splitlines() if "\nTraceback " in text else self.clip(_wrapped(text))

    def values(self, shown: Record) -> Iterator[str]:
        for line in witness.lines(shown, WIDTH - 2):
            wrong = line.startswith("target  ") or line.lstrip().startswith("^")
            values, gap, origin = line.partition("      from ")
            yield self.paint(values, "refuted" if wrong else "") + gap + origin

    def lowerings(self, finding: Record) -> list[str]:
        """Their lowering where no witness points into it, and beside ours where we have one."""
        theirs, ours = (listing.ops(finding.get(key, "")) for key in ("target", "reference"))
        columns = {}
        if theirs and (ours or self.verbose or not finding.get("witness", {}).get("origin")):
            columns[f"{one_line(finding.get('tool', '')) or 'the target'} gives"] = theirs
        if ours:
            columns["a proved lowering"] = ours
        blocks = [[f"{k}:", *(f"  {x}" for x in self.clip(v))] for k, v in columns.items()]
        widths = [max(map(len, block)) for block in blocks]
        if len(blocks) == 2 and sum(widths) + 5 <= _SIDE_BY_SIDE:
            rows = zip_longest(*blocks, fillvalue="")
            blocks = [[f"{left:{widths[0]}}   {right}".rstrip() for left, right in rows]]
        return [self.paint(line, "dim") for block in blocks for line in block]

    def notes(self, finding: Record) -> Iterator[str]:
        notes = doc.facts(finding) | {"reproduce": one_line(finding.get("reproduce", ""))}
        yield from (f"{self.paint(f'{k}:', 'dim')} {text}" for k, text in notes.items() if text)

    def causes(self, findings: Sequence[Record]) -> Iterator[str]:
        remarks = [
            joined([doc.status(each), each.get("pattern"), doc.seen(each)]) for each in findings
        ]
        return self.table(findings, remarks)

    def results(self, results: Sequence[Record]) -> Iterator[str]:
        """A line for each function, under its file's name when there are several files."""
        everything = self.verbose or len(results) <= MANY_RESULTS
        shown = [each for each in results if everything or each["verdict"] != "proved"]
        several = len({_run(each) for each in results}) > 1
        for run, group in groupby(shown, _run):
            rows = list(group)
            yield from [self.paint(run, "bold")] if several else []
            lines = self.table(rows, [doc.remark(each) for each in rows])
            yield from (f"  {line}" if several else line for line in lines)
        if hidden := len(results) - len(shown):
            yield self.paint(f"{hidden:,} proved, which --verbose lists", "dim")

    def table(self, entries: Sequence[Record], remarks: Sequence[str]) -> Iterator[str]:
        verdicts = max((len(each["verdict"]) for each in entries), default=0)
        names = min(max((len(doc.name(each)) for each in entries), default=0), _LONGEST_NAME)
        for entry, remark in zip(entries, remarks, strict=True):
            verdict = self.paint(entry["verdict"].ljust(verdicts), entry["verdict"])
            first, *rest = self.clip(remark.splitlines()) or [""]
            yield f"{verdict}  {doc.name(entry):{names}}  {first}".rstrip()
            yield from (f"    {line}" for line in rest)

    def names(self, title: str, names: Sequence[str]) -> list[str]:
        """In brief, the first few. A whole pipeline is too long to be one of them."""
        short = [name for name in names if len(name) <= _LONGEST_NAME][:_BRIEF_NAMES]
        shown = names if self.verbose else short
        rest = len(names) - len(shown)
        text = joined([*map(one_line, shown), rest and f"{rest} more (see --verbose)"])
        return _wrapped(text and f"{title}: {text}")

    def aside(self, heading: str, lines: list[str]) -> list[str]:
        return [f"{heading}:", *(f"  {line}" for line in self.clip(lines))]

    def reach(self, document: Record) -> Iterator[str]:
        areas = coverage.areas(document)
        for area in areas if self.verbose else ():
            if area.reached:
                yield self.paint(area.title, "bold")
                for name, total, verdicts in area.reached:
                    count = f"{total:,}" if total else "fired"
                    yield f"  {count:>7}  {one_line(name):32}  {doc.tally(verdicts)}".rstrip()
                yield ""
        yield from self.names("reached", [area.share for area in areas])
        for area in areas:
            yield from self.names(f"{area.title} {area.lack}", area.never)

    def sweep_map(self, chart: coverage.SweepMap) -> Iterator[str]:
        """Each cell has a mark for each verdict among its cases."""
        marks = {
            shape: [[verdict for verdict, _ in doc.ranked(cell)] for cell in row]
            for shape, row in chart.rows.items()
        }
        first = max(len(one_line(chart.target)), *map(len, marks))
        columns = zip(chart.elements, zip(*marks.values(), strict=True), strict=True)
        widths = [max(len(element), *map(len, cells)) for element, cells in columns]
        header = "  ".join(map(str.rjust, chart.elements, widths))
        yield self.paint(f"{one_line(chart.target):{first}}  {header}", "bold")
        for shape, row in marks.items():
            cells = (" " * (n - len(x)) + self.marks(x) for x, n in zip(row, widths, strict=True))
            yield f"{shape:{first}}  {'  '.join(cells)}".rstrip()

    def marks(self, verdicts: Iterable[str]) -> str:
        return "".join(
            self.paint(coverage.MARKS.get(verdict, "?"), verdict) for verdict in verdicts
        )

    def summary(self, document: Record) -> Iterator[str]:
        counts, sweep = doc.ranked(document.get("counts", {})), document.get("sweep", {})
        if sweep.get("cells"):
            yield "   ".join(f"{self.marks([verdict])} {verdict}" for verdict, _ in counts)
        yield from filter(None, [summary.lowered_by(document)])
        tally = joined(self.paint(f"{n:,} {verdict}", verdict) for verdict, n in counts)
        yield joined([summary.effort(document), "" if sweep else tally], ": ")
        is_listed = document.get("results") and not document.get("unchecked")
        if not is_listed and (doc.findings(document) or not sweep):
            yield self.paint(summary.conclusion(document), "bold")
        yield from filter(None, [self.paint(chains.culprits(document), "refuted")])
        if sweep:
            yield from _wrapped(f"bound: {one_line(sweep['bound'])}" if sweep.get("bound") else "")
            yield self.paint(one_line(sweep.get("statement", "")) or tally, "bold")


def _wrapped(text: str) -> list[str]:
    """Only long lines change, so a stack dump keeps its shape."""
    wrapper = textwrap.TextWrapper(
        WIDTH - 2, subsequent_indent="  ", break_long_words=False, break_on_hyphens=False
    )
    return [part for line in text.splitlines() for part in wrapper.wrap(line)]


def _run(result: Record) -> str:
    return one_line(joined([result.get("file"), result["run"] and f"({result['run']})"], "  "))
