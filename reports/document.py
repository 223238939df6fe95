"""What every view reads from a result document: its entries in order, and the words for each."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

Record = Mapping[str, Any]

# Worst first, with what each means to someone who has never used the tool.
VERDICTS = {
    "refuted": "the target differs from the source on some input",
    "crash": "the compiler died or hung",
    "invalid": "the target breaks a typing rule of MLIR or SPIR-V",
    "error": "the source is malformed or ill typed",
    "unsupported": "an op, type or attribute has no model",
    "tested": "no difference in the samples, and no proof",
    "vacuous": "there is nothing to compare",
    "declined": "the compiler refused cleanly, or left an op unconverted",
    "proved": "the target refines the source for all inputs",
}
PASSING = ("proved", "tested")
FINDING_KINDS = {"refuted": "wrong value", "crash": "crash", "invalid": "invalid output"}
_BRIEF_REASON = 90

# Control characters but tab and newline, what reorders or breaks a displayed line, and what
# UTF-8 or XML cannot hold.
_UNPRINTABLE = re.compile(
    r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)


def printable(data: Any) -> Any:
    """The same data, with each unprintable character of its strings written as an escape."""
    if isinstance(data, str):
        return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], data.replace("\r\n", "\n"))
    if isinstance(data, Mapping):
        return {printable(k): printable(v) for k, v in data.items() if v is not None}
    if isinstance(data, list | tuple):
        return [printable(each) for each in data]
    return data


def one_line(text: str) -> str:
    return " ".join(line.strip() for line in text.strip().splitlines())


def plural(count: int, noun: str) -> str:
    ending = "es" if noun.endswith("sh") else "s"
    return f"{count:,} {noun}{'' if count == 1 else ending}"


def sentence(text: str) -> str:
    return text[:1].upper() + text[1:]


def severity(verdict: str) -> int:
    return list(VERDICTS).index(verdict) if verdict in VERDICTS else 0


def worst(counts: Mapping[str, int]) -> str:
    return min((verdict for verdict, n in counts.items() if n), key=severity, default="")


def ranked(counts: Mapping[str, int]) -> list[tuple[str, int]]:
    """The verdicts that occur, worst first."""
    return sorted(((v, n) for v, n in counts.items() if n), key=lambda pair: severity(pair[0]))


def tally(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{n:,} {verdict}" for verdict, n in ranked(counts))


def most_frequent(counts: Mapping[str, int]) -> list[tuple[str, int]]:
    return sorted(counts.items(), key=lambda pair: -pair[1])


def is_finding(entry: Record) -> bool:
    return entry.get("verdict") in FINDING_KINDS


def is_gone(finding: Record) -> bool:
    """Whether a replay no longer gives a finding."""
    return "now" in finding and finding["now"] not in FINDING_KINDS


def is_open(finding: Record) -> bool:
    """Whether a finding should fail a build."""
    return is_finding(finding) and not finding.get("known") and not is_gone(finding)


def worst_first(entries: Iterable[Record]) -> list[Record]:
    """Wrong values, then crashes, then invalid output. Open findings lead within each."""
    return sorted(entries, key=lambda each: (severity(each["verdict"]), not is_open(each)))


def findings(document: Record) -> list[Record]:
    """A check's are among its results. A replay keeps those that it no longer gives in `gone`."""
    found = list(filter(is_finding, document.get("results", ()))) or document.get("findings", ())
    return worst_first([*found, *document.get("gone", ())])


def entries(document: Record) -> list[Record]:
    """One entry for each function of a check, or for each finding of a campaign."""
    return runs(document.get("results", ())) or findings(document)


def _is_logged(result: Record) -> bool:
    """Whether it is from a log, so that its `passes` are those of its step alone."""
    return "pass" in result and not result.get("tool")


def runs(results: Sequence[Record]) -> list[Record]:
    """The results, each with its passes as `run` where only those tell a file's results apart."""
    ran = [each for each in results if each.get("passes") and not _is_logged(each)]
    pipelines = {(each.get("file"), each["passes"]) for each in ran}
    several = {file for file, n in Counter(file for file, _ in pipelines).items() if n > 1}
    return [
        {**each, "run": one_line(each.get("passes", "")) if each.get("file") in several else ""}
        for each in results
    ]


def unsupported(document: Record) -> list[tuple[str, int]]:
    named = (name for each in document.get("results", ()) for name in each.get("unsupported", ()))
    return most_frequent(document.get("unsupported") or Counter(named))


def symbol(entry: Record) -> str:
    return f"@{entry['function']}" if entry.get("function") else ""


def _brief(text: str) -> str:
    line = text.partition("\n")[0]
    return line if len(line) <= _BRIEF_REASON else line[: _BRIEF_REASON - 1] + "…"


def name(entry: Record) -> str:
    """The cause in a campaign, or its reason if it has no op; a function's name in a check."""
    title = "title" in entry and (entry["title"] or _brief(reason(entry)))
    return one_line(title or symbol(entry) or entry.get("id") or entry.get("file", ""))


def place(entry: Record) -> str:
    return one_line(joined([entry.get("file"), entry.get("file") and entry.get("line")], ":"))


def compiler(entry: Record) -> str:
    """The tool, and the first pass to break the program or else all of them."""
    return one_line(joined([entry.get("tool"), entry.get("blame") or entry.get("passes")]))


def reason(entry: Record) -> str:
    return entry.get("reason") or entry.get("witness", {}).get("summary", "")


def fate(finding: Record) -> str:
    if finding.get("now") in ("unsupported", "error"):
        return "undecided"
    return "gone" if is_gone(finding) else "still there"


def status(finding: Record) -> str:
    """Whether a finding is in the baseline, and what a replay made of it."""
    replay = f"{fate(finding)}: now {finding.get('now')}"
    return joined([finding.get("known") and "known", "now" in finding and replay])


def confirmation(finding: Record) -> str:
    confirmed = finding.get("confirmation", {})
    return joined([confirmed.get("status"), confirmed.get("detail")], ": ")


def seen(finding: Record) -> str:
    return plural(finding["count"], "program") if finding.get("count") else ""


def facts(finding: Record) -> dict[str, str]:
    """What else is known of a finding, by label."""
    known = {
        "at": place(finding),
        "pass": finding.get("passes", "") if _is_logged(finding) else "",
        "pattern": finding.get("pattern", ""),
        "reported": finding.get("report", ""),
        "assuming": joined(finding.get("assumptions", ())),
        "execution": confirmation(finding),
        "seen": f"in {seen(finding)}" if finding.get("count", 1) > 1 else "",
        "status": joined([status(finding), finding.get("now_reason")], "; "),
    }
    return {label: one_line(text) for label, text in known.items() if text}


def remark(entry: Record) -> str:
    """The reason and the assumptions. A finding's whole reason is shown with the finding."""
    why, assumed = reason(entry).strip(), joined(entry.get("assumptions", ()))
    if is_finding(entry):
        why = joined([_brief(why), entry.get("pattern")], "; ")
    return joined([status(entry), why, assumed and f"assuming {assumed}"], "; ")


def joined(parts: Iterable[object], separator: str = ", ") -> str:
    return separator.join(str(part) for part in parts if part)
