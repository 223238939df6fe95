"""JUnit, SARIF, Markdown and JSON, each read back by a real consumer."""

import json
from urllib.parse import unquote_to_bytes

import pytest
from junitparser import JUnitXml
from markdown_it import MarkdownIt
from sarif import loader
from support import report_documents as documents

from reports import markdown
from reports.render import FORMATS, render


def junit_cases(document):
    [suite] = JUnitXml.fromstring(render(document, "junit").encode())
    stated = suite.tests, suite.failures, suite.errors, suite.skipped
    suite.update_statistics()
    assert stated == (suite.tests, suite.failures, suite.errors, suite.skipped)
    return {case.name: case for case in suite}


def outcomes(document):
    cases = junit_cases(document).items()
    return {name: "".join(type(x).__name__ for x in case.result) for name, case in cases}


def sarif_file(document, folder):
    (folder / "report.sarif").write_text(render(document, "sarif"))
    return loader.load_sarif_file(str(folder / "report.sarif"))


def markdown_tokens(text):
    blocks = MarkdownIt("commonmark").enable("table").parse(text)
    return [token for block in blocks for token in (block, *(block.children or ()))]


@pytest.mark.parametrize("format", FORMATS)
def test_every_field_but_the_counts_may_be_missing(format):
    assert render({"format": 1, "counts": {}}, format)
    for make in documents.ALL:
        for key in make().keys() - {"counts"}:
            assert render({k: v for k, v in make().items() if k != key}, format)
    for key in ("results", "findings"):
        assert "crash" in render({"counts": {}, key: [{"verdict": "crash", "line": None}]}, format)


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("document", documents.ALL)
def test_every_format_is_utf8_without_control_characters(document, format):
    assert render(documents.hostile(document()), format).replace("\n", "").isprintable()


def test_an_unknown_format_names_the_known_ones():
    with pytest.raises(ValueError, match="html, junit"):
        render(documents.check(), "store")


def test_json_loses_nothing():
    document = documents.hostile(documents.campaign())
    assert json.loads(render(document, "json")) == document


def test_junit_has_a_case_for_each_function():
    skipped = {"@loop": "Skipped", "@again": "Skipped"}
    expected = {"@right": "", "@wrong": "Failure", "@broken": "Error"} | skipped
    assert outcomes(documents.check()) == expected
    assert "arith.remsi %a, %b" in junit_cases(documents.check())["@wrong"].result[0].text


def test_junit_fails_only_on_findings_that_are_new_and_still_there():
    assert outcomes(documents.campaign()) == {
        **dict.fromkeys(("slice-3f2a", "dies-3f2a", "bad-type-3f2a"), "Failure"),
        "old-remsi-3f2a": "Skipped",
        "other programs": "",
    }
    failing = [name for name, outcome in outcomes(documents.replay()).items() if outcome]
    assert failing == ["slice-3f2a", "bad-type-3f2a"]


def test_junit_does_not_pass_a_campaign_that_decided_nothing():
    assert outcomes({"counts": {"declined": 9}}) == {"other programs": "Skipped"}


def test_junit_keeps_markup_as_text():
    cases = junit_cases(documents.hostile(documents.check())).values()
    assert len(cases) == 5
    assert all(
        documents.MARKUP in case.name and documents.MARKUP in case.classname for case in cases
    )


def test_sarif_points_at_the_function(tmp_path):
    loaded = sarif_file(documents.check(), tmp_path)
    records = [(x["Code"], x["Location"], x["Line"], x["Severity"]) for x in loaded.get_records()]
    assert loaded.get_distinct_tool_names() == ["lanewise"]
    file = "my%20tests/a.mlir"
    assert records == [("refuted", file, 2, "error"), ("error", file, 5, "error")]
    assert documents.check()["results"][1]["reason"] in loaded.get_records()[0]["Description"]


def test_sarif_suppresses_known_findings_and_drops_those_that_are_gone(tmp_path):
    def suppressed(document):
        results = sarif_file(document, tmp_path).get_results()
        return {x["partialFingerprints"]["cause/v1"]: bool(x["suppressions"]) for x in results}

    assert [id for id, known in suppressed(documents.campaign()).items() if known] == [
        "old-remsi-3f2a"
    ]
    assert list(suppressed(documents.replay())) == ["slice-3f2a", "bad-type-3f2a"]


def test_sarif_makes_no_link_or_placeholder_of_a_name(tmp_path):
    [record, _] = sarif_file(documents.hostile(documents.check()), tmp_path).get_records()
    assert "\\[c\\](d) {{0}}" in record["Description"]


def test_sarif_keeps_the_bytes_of_a_file_name(tmp_path):
    document = {"counts": {}, "results": [{"verdict": "error", "file": "/a#b?\udcff.mlir"}]}
    [record] = sarif_file(document, tmp_path).get_records()
    assert unquote_to_bytes(record["Location"]) == b"file:///a#b?\xff.mlir"
    assert "#" not in record["Location"]


def test_markdown_holds_the_whole_programs_and_the_command():
    finding = documents.campaign()["findings"][-1]
    fences = [x.content for x in markdown_tokens(markdown.finding(finding)) if x.type == "fence"]
    source, target, shown, reference, command = fences
    assert [source, target, reference] == [finding[x] for x in ("source", "target", "reference")]
    assert "^ lane 2" in shown
    assert command == finding["reproduce"] + "\n"


@pytest.mark.parametrize("document", documents.ALL)
def test_markdown_has_the_same_structure_whatever_the_names(document):
    plain, hostile = (
        markdown_tokens(render(each, "markdown"))
        for each in (document(), documents.hostile(document()))
    )
    assert [token.type for token in hostile] == [token.type for token in plain]
    holding = {token.type for token in hostile if documents.MARKUP in token.content}
    assert {"code_inline"} <= holding <= {"inline", "code_inline", "fence"}
