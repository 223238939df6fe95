"""JUnit XML: a test case for each function of a check, or for each cause in a campaign."""

from xml.etree.ElementTree import Element, SubElement, indent, tostring

from reports import document as doc
from reports import summary, text
from reports.document import Record, joined

_TOTALS = {"failures": "failure", "errors": "error", "skipped": "skipped"}


def render(document: Record) -> str:
    document = doc.printable(document)
    cases = [_case(entry) for entry in doc.entries(document)]
    cases += map(_lost, document.get("lost", ()))
    if not document.get("results"):
        cases.append(_campaign(document))
    totals = {key: sum(x.find(tag) is not None for x in cases) for key, tag in _TOTALS.items()}
    attributes = {key: str(total) for key, total in totals.items()}
    attributes |= {"tests": str(len(cases)), "time": f"{document.get('seconds', 0):.3f}"}
    suite = Element("testsuite", attributes, name=summary.heading(document))
    suite.extend(cases)
    del attributes["skipped"]  # Jenkins's schema has it only on a suite.
    suites = Element("testsuites", attributes, name="lanewise")
    suites.append(suite)
    indent(suites)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(suites, encoding="unicode")}\n'


def _case(entry: Record) -> Element:
    """A CI server tells cases apart by name: a function with its step and run, or a cause's id."""
    verdict, run = entry["verdict"], entry.get("run")
    name = entry["id"] if "title" in entry and "id" in entry else doc.name(entry)
    step = "pass" in entry and joined([entry.get("step"), entry["pass"]], " ")
    name = joined([name, entry.get("scope"), step, run and f"({run})"], " ")
    case = Element("testcase", classname=entry.get("file") or "lanewise", name=name)
    message = joined([verdict, doc.remark(entry).partition("\n")[0]], ": ")
    if doc.is_open(entry):
        SubElement(case, "failure", type=verdict, message=message).text = text.finding(entry)
    elif verdict == "error":
        SubElement(case, "error", type=verdict, message=message).text = doc.reason(entry)
    elif verdict in doc.PASSING or doc.is_gone(entry):
        SubElement(case, "system-out").text = message
    else:
        SubElement(case, "skipped", message=message)
    return case


def _lost(entry: Record) -> Element:
    case = Element("testcase", classname=entry["file"], name=f"{doc.symbol(entry)} stays decided")
    SubElement(case, "failure", type="lost", message=summary.loss(entry))
    return case


def _campaign(document: Record) -> Element:
    """The programs that gave no finding. It does not pass when none was decided."""
    counts = document.get("counts", {})
    case = Element("testcase", classname="lanewise", name="other programs")
    if not summary.passed(document):
        SubElement(case, "skipped", message="nothing was proved or tested")
    SubElement(case, "system-out").text = joined(
        [summary.effort(document), doc.tally(counts)], ": "
    )
    return case
