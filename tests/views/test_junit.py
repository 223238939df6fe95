"""What Jenkins's xUnit plug-in asks of a report."""

import re
from xml.etree.ElementTree import fromstring

import pytest
from support.command_line import function
from support.logs import TWO, checked

from reports.render import render

TOTALS = {"name", "tests", "failures", "errors"}
MUST_HAVE = {"testsuite": TOTALS, "testcase": {"name"}}
MAY_HAVE = {
    "testsuites": TOTALS | {"time"},
    "testsuite": TOTALS | {"time", "skipped"},
    "testcase": {"name", "classname", "time"},
    **{tag: {"type", "message"} for tag in ("failure", "error", "skipped")},
    "system-out": set(),
}


@pytest.mark.parametrize("seconds", [0, 1e-7, 0.1 + 0.2, 86400.12345])
def test_a_report_has_only_what_the_schema_allows(seconds):
    more = function("unknown").replace("arith.addi", "my.op")
    source = TWO + more + function("dropped")
    document = checked(source, TWO.replace("remsi", "remui") + more).document
    elements = list(fromstring(render(document | {"seconds": seconds}, "junit")).iter())
    assert {element.tag for element in elements} == MAY_HAVE.keys()
    for element in elements:
        assert MUST_HAVE.get(element.tag, set()) <= element.attrib.keys() <= MAY_HAVE[element.tag]
        assert re.fullmatch(r"\d+(\.\d{1,3})?", element.get("time", "0"))
