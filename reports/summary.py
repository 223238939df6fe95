"""What is said of a whole run: its heading, its effort and its conclusion."""

from collections import Counter

from reports.document import (
    FINDING_KINDS,
    PASSING,
    Record,
    fate,
    findings,
    joined,
    one_line,
    plural,
    symbol,
)


def heading(document: Record) -> str:
    words = ["lanewise", document.get("command"), document.get("sweep", {}).get("op")]
    tool = document.get("tool")
    return one_line(joined([*words, tool and f"on {tool}"], " "))


def duration(seconds: float) -> str:
    if seconds < 120:
        return f"{seconds:.1f} s" if seconds < 10 else f"{seconds:.0f} s"
    return f"{seconds / 60:.1f} min" if seconds < 7200 else f"{seconds / 3600:.1f} h"


def effort(document: Record) -> str:
    """Such as "500 programs in 12 s (41 a second, 2.3 ops each)"."""
    noun = "function" if document.get("results") else "program"
    noun = "step" if "unchecked" in document else noun
    noun = "case" if document.get("sweep") else noun
    text = plural(sum(document.get("counts", {}).values()), noun)
    if "seconds" in document:
        text += f" in {duration(document['seconds'])}"
    coverage = document.get("coverage", {})
    rate, ops = coverage.get("programs_per_second"), coverage.get("mean_ops")
    pace = joined([rate and f"{rate:,.1f} a second", ops and f"{ops:.1f} ops each"])
    return joined(
        [f"{text} ({pace})" if pace else text, document.get("interrupted") and "cut short"]
    )


def lowered_by(document: Record) -> str:
    """Such as "lowered by mlir-opt-22, which changed 3 of 5", of those that were decided."""
    counts, tool = document.get("counts", {}), document.get("tool")
    decided = sum(counts.get(verdict, 0) for verdict in (*PASSING, *FINDING_KINDS))
    share = f"{document['changed']:,} of {decided:,}" if decided and "changed" in document else ""
    if "unchecked" in document:
        share = ""  # A log has steps only where something changed.
    if not tool:
        return share and f"the target differs from the source in {share}"
    version = document.get("tool_version")
    name = "the built-in rewriter" if tool == "built-in" else one_line(tool)
    who = joined([f"lowered by {name}", version and f"({version})"], " ")
    return joined([who, share and f"which changed {share}"])


def loss(entry: Record) -> str:
    """What became of a function that the record of decided ones lists."""
    return f"was {joined(entry['was'])}; now {joined(entry['now']) or 'gone'}"


def _skipped_seeds(document: Record) -> dict[str, list[str]]:
    seeds = document.get("seeds", {})
    skipped = seeds.get("skipped", ())
    heading = f"{plural(seeds.get('used', 0), 'seed')} in use, and {len(skipped):,} skipped"
    return {heading: [one_line(f"{each['place']}  {each['reason']}") for each in skipped]}


def asides(document: Record) -> dict[str, list[str]]:
    """What the run has to say besides its verdicts, by heading."""
    found = {
        "ops whose programs the tool kept rejecting": list(document.get("rejected_ops", ())),
        **_skipped_seeds(document),
        "this run checked nothing": [one_line(x) for x in [document.get("stalled")] if x],
        "baseline entries that did not occur in this run": [
            one_line(joined([each["id"], each.get("title")], "  "))
            for each in document.get("stale", ())
        ],
        "decided less than the record says": [
            one_line(f"{each['file']}  {symbol(each)}  {loss(each)}")
            for each in document.get("lost", ())
        ],
    }
    return {heading: lines for heading, lines in found.items() if lines}


def said(document: Record) -> list[str]:
    """The warnings and notices, for views that standard error does not stand beside."""
    levels = {"warnings": "warning", "notices": "note"}
    return [f"{level}: {text}" for key, level in levels.items() for text in document.get(key, ())]


def passed(document: Record) -> int:
    return sum(document.get("counts", {}).get(verdict, 0) for verdict in PASSING)


def conclusion(document: Record) -> str:
    """Such as "3 findings: 2 wrong values, 1 crash (1 known)"."""
    found = findings(document)
    if not found and document.get("unchecked") and passed(document):
        return f"no findings, but {plural(document['unchecked'], 'step')} could not be checked"
    if not found:
        return "no findings" if passed(document) else "nothing was proved or tested"
    if any("now" in each for each in found):
        fates = Counter(map(fate, found)).items()
        return f"{plural(len(found), 'finding')}: " + joined(f"{n} {fate}" for fate, n in fates)
    kinds = Counter(FINDING_KINDS.get(each["verdict"], "other") for each in found)
    known = sum(bool(each.get("known")) for each in found)
    text = f"{plural(len(found), 'finding')}: " + joined(plural(n, k) for k, n in kinds.items())
    return f"{text} ({known} known)" if known else text
