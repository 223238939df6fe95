"""Markdown for a bug report. Text that we did not write stays inside code spans and fences."""

import re
from collections.abc import Iterable, Sequence

from reports import chains, coverage, summary, witness
from reports import document as doc
from reports.document import Record, joined


def render(document: Record) -> str:
    document = doc.printable(document)
    sweep, counts = document.get("sweep", {}), doc.tally(document.get("counts", {}))
    others = [each for each in document.get("results", ()) if not doc.is_finding(each)]
    others = [each for each in others if "pass" not in each]
    effort = joined([summary.effort(document), counts], ": ")
    blocks = [
        f"# {_code(summary.heading(document))}",
        f"{effort}. {summary.conclusion(document).capitalize()}.",
        *map(_code, [summary.lowered_by(document), *summary.said(document)]),
        *(_code(sweep.get(key, "")) for key in ("statement", "bound")),
        *(finding(each).rstrip() for each in doc.findings(document)),
        *map(_chain, chains.chains(document)),
        _table("Functions", ("verdict", "function", "file", "reason"), map(_result, others)),
        _table(
            "Unsupported", ("name", "count"), ((_code(k), n) for k, n in doc.unsupported(document))
        ),
        *(
            _fenced(doc.sentence(heading), "\n".join(lines), "text")
            for heading, lines in summary.asides(document).items()
        ),
        *map(_sweep_map, coverage.sweep_maps(document)),
        _coverage(coverage.areas(document)),
    ]
    return joined(blocks, "\n\n") + "\n"


def finding(finding: Record) -> str:
    """One finding, complete enough to reproduce."""
    finding = doc.printable(finding)
    verdict, shown = finding["verdict"], finding.get("witness")
    facts = {
        "Compiler": joined([finding.get("tool"), finding.get("passes")], " "),
        "Version": finding.get("tool_version"),
        "First pass to break it": finding.get("blame"),
        **{label.capitalize(): text for label, text in doc.facts(finding).items()},
    }
    blocks = [
        f"## {verdict.capitalize()}: {_code(doc.name(finding))}",
        f"{doc.sentence(doc.VERDICTS[verdict])}." if verdict in doc.VERDICTS else "",
        "\n".join(f"- {label}: {_code(text)}" for label, text in facts.items() if text),
        _fenced("What the pass did", "\n".join(chains.diff(finding)), "diff"),
        _fenced("Source", finding.get("source", ""), "mlir"),
        _fenced("Target", finding.get("target", ""), "mlir"),
        _fenced("Witness", joined([doc.reason(finding), *witness.lines(shown)], "\n"), "text")
        if shown
        else _fenced("Diagnostic", doc.reason(finding), "text"),
        _fenced("Stack", finding.get("stack", ""), "text"),
        _fenced("A proved lowering", finding.get("reference", ""), "mlir"),
        _fenced("With the compiler alone", finding.get("compiler_command", ""), "sh"),
        _fenced("To reproduce", finding.get("reproduce", ""), "sh"),
    ]
    return joined(blocks, "\n\n") + "\n"


def _backticks(text: str, least: int) -> str:
    """More backticks in a row than the text has, so that it cannot close them."""
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])


def _code(text: str) -> str:
    text = doc.one_line(text)
    ticks, pad = _backticks(text, 1), " " if "`" in text else ""
    return text and f"{ticks}{pad}{text}{pad}{ticks}"


def _fenced(title: str, text: str, language: str) -> str:
    text = text.strip("\n")
    fence = _backticks(text, 3)
    return text and f"{title}:\n\n{fence}{language}\n{text}\n{fence}"


def _table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    def line(cells: Sequence[object]) -> str:
        # A pipe ends a cell even inside a code span.
        return "| " + " | ".join(str(cell).replace("|", "\\|") for cell in cells) + " |"

    body = list(map(line, rows))
    head = [f"## {title}", "", line(header), line(["---"] * len(header))]
    return "\n".join(head + body) if body else ""


def _result(result: Record) -> list[str]:
    texts = doc.symbol(result), doc.place(result), doc.remark(result)
    return [result["verdict"], *map(_code, texts)]


def _chain(chain: chains.PassChain) -> str:
    rows = ([x.numbers, x.verdict, _code(x.passes), _code(x.remark)] for x in chain.stretches())
    title = f"{_code(chain.name)}: {_code(chain.statement)}"
    return _table(title, ("step", "verdict", "pass", "reason"), rows)


def _sweep_map(chart: coverage.SweepMap) -> str:
    rows = ([_code(shape), *map(doc.tally, row)] for shape, row in chart.rows.items())
    return _table(f"Target {_code(chart.target)}", ["shape", *map(_code, chart.elements)], rows)


def _coverage(areas: list[coverage.Area]) -> str:
    rows = ((area.share, joined(map(_code, area.never))) for area in areas)
    return _table("Coverage", ("reached", "never reached"), rows)
