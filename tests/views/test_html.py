"""The HTML report in real Chromium."""

import os

import pytest
from playwright.sync_api import sync_playwright
from support import report_documents as documents
from support.helpers import installed

from reports import diagram
from reports.render import render

FLAGS = (
    "--disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync"
)
PAGE_OVERFLOWS = "document.documentElement.scrollWidth > innerWidth"


@pytest.fixture(scope="module")
def page():
    chromium = installed("chromium", "apt-get install chromium")
    with sync_playwright() as playwright:
        sandbox = os.geteuid() != 0  # Chromium has no sandbox for root.
        browser = playwright.chromium.launch(
            executable_path=chromium, args=FLAGS.split(), chromium_sandbox=sandbox
        )
        context = browser.new_context(offline=True)
        context.set_default_timeout(300_000)  # Milliseconds. No test waits for it to pass.
        yield context.new_page()
        browser.close()


@pytest.fixture
def show(page, tmp_path):
    """Opens a document's report, and fails if the page asks for anything else or complains."""
    file, events = tmp_path / "report.html", []
    listeners = {
        "request": lambda request: events.append(request.url),
        "console": lambda message: events.append(message.text),
    }

    def load(document, width=1280, scheme="light"):
        file.write_text(render(document, "html"), encoding="utf-8")
        page.set_viewport_size({"width": width, "height": 900})
        page.emulate_media(color_scheme=scheme)
        page.goto(file.as_uri())
        return page

    for event, listener in listeners.items():
        page.on(event, listener)
    yield load
    for event, listener in listeners.items():
        page.remove_listener(event, listener)
    assert set(events) == {file.as_uri()}


def titles(locator):
    return locator.locator("title").all_text_contents()


def test_findings_are_listed_by_cause_and_open_on_a_click(show):
    page = show(documents.campaign())
    causes = page.locator(".finding > summary > b").all_inner_texts()
    assert causes == ["slice", "old-remsi", "dies", "bad-type"]
    diagnostic = page.locator("#finding-3 figure pre", has_text="#0 fold()")
    assert not diagnostic.is_visible()
    page.locator(".finding > summary").nth(2).click()
    assert diagnostic.is_visible()


def test_the_source_is_beside_the_target_unless_the_page_is_narrow(show):
    def boxes(width):
        programs = show(documents.campaign(), width).locator("#finding-1 .program")
        return programs.nth(0).bounding_box(), programs.nth(1).bounding_box()

    source, target = boxes(1280)
    assert source["y"] == target["y"] and source["x"] + source["width"] < target["x"]
    source, target = boxes(380)
    assert source["x"] == target["x"] and source["y"] + source["height"] < target["y"]


def test_the_programs_read_as_they_were_written_with_the_origin_marked(show):
    page, finding = show(documents.campaign()), documents.wrong_slice()
    shown = page.locator("#finding-1 .program").all_text_contents()
    assert shown == [finding[key] for key in ("source", "target", "reference")]
    assert "2 : i32, 0 : i32]" in page.locator("#finding-1 .origin").inner_text()


def test_the_diagram_traces_the_wrong_lane_on_each_side(show):
    picture = show(documents.campaign()).locator("svg.lanes")
    assert titles(picture.locator("path.marked")) == [
        "%v[3] → source lane 2",
        "%v[0] → target lane 2",
    ]
    assert picture.locator("path").count() == 6
    assert picture.locator("g.target.marked .label").all_text_contents() == ["2 ✗"]


def test_the_diagram_of_a_long_vector_keeps_to_the_wrong_lane():
    picture = diagram.lanes(documents.wrong_lane(200, 150)["witness"])
    marked = [(edge.start.label, edge.end.label) for edge in picture.edges if edge.end.marked]
    assert marked == [("%v[150]", "150"), ("%x", "150")]
    drawn = sum(cell.row == "inputs" for cell in picture.cells)
    assert drawn <= diagram.MAX_INPUTS and drawn + picture.omitted == 201
    assert diagram.lanes(documents.wrong_lane(300, 290)["witness"]) is None


def test_a_point_in_time_leads_to_its_finding(show):
    page = show(documents.campaign())
    points = page.locator(".timeline circle")
    assert titles(points)[1] == "dies, after 4.0 s and 100 programs"
    assert page.locator(".timeline text").all_text_contents()[-2:] == ["10 s", "12 s"]
    points.nth(1).click()
    page.locator("#finding-3").wait_for(state="visible")
    assert "signal 11" in page.locator(":target").inner_text()


def test_coverage_has_what_was_and_was_not_reached(show):
    section = show(documents.campaign()).locator("#coverage")
    row = section.locator("tr", has_text="arith.remsi").locator("td").all_inner_texts()
    assert row == ["arith.remsi", "10", "", "7 refuted, 3 proved"]
    assert "Never reached: math.tan" in section.inner_text()


def test_a_long_list_of_names_is_folded(show):
    document = documents.campaign()
    document["coverage"]["never"]["source_ops"] = [f"acme.op{n}" for n in range(100)]
    section = show(document).locator("#coverage")
    assert "acme.op99" not in section.inner_text()
    section.get_by_text("Never reached (100)").click()
    assert "acme.op99" in section.inner_text()


def test_a_cause_without_an_op_is_named_by_its_reason(show):
    finding = {"id": "a-1f", "title": "", "verdict": "invalid", "reason": "no parent\nnote: here"}
    page = show(documents.campaign() | {"findings": [finding]})
    assert page.locator(".finding > summary > b").inner_text() == "no parent"


def test_a_command_that_wraps_is_copied_as_one_line(show):
    command = "lanewise check a.mlir --tool mlir-opt-22 '--passes=--canonicalize --cse --inline'"
    finding = documents.wrong_slice() | {"reproduce": command}
    page = show(documents.campaign() | {"findings": [finding]}, width=360)
    page.locator("code.copy").click()
    assert page.evaluate("getSelection().toString()") == command


@pytest.mark.parametrize(("address", "links"), [("https://bugs.example/1", 1), ("file:///a", 0)])
def test_a_public_report_is_a_link_if_it_is_on_the_web(show, address, links):
    finding = documents.wrong_slice() | {"report": address}
    facts = show(documents.campaign() | {"findings": [finding]}).locator(".facts")
    assert address in facts.inner_text()
    assert facts.locator(f"a[href='{address}']").count() == links


def test_the_sweep_map_has_a_cell_for_each_shape_and_element(show):
    page = show(documents.sweep())
    assert page.locator(".map caption").all_inner_texts() == ["shader", "kernel"]
    cells = page.locator(".map").first.locator("td[title]").all()
    assert [cell.get_attribute("class") for cell in cells] == ["declined", "proved", "", "refuted"]
    assert cells[-1].get_attribute("title") == "1 refuted, 2 proved"


def test_the_colours_follow_the_theme(show):
    def brightness(scheme, property):
        page = show(documents.check(), scheme=scheme)
        colour = page.evaluate(f"getComputedStyle(document.body).{property}")
        return sum(map(int, colour.removeprefix("rgb(").removesuffix(")").split(","))) / 3

    assert brightness("light", "color") < 64 < 192 < brightness("light", "backgroundColor")
    assert brightness("dark", "backgroundColor") < 64 < 192 < brightness("dark", "color")


@pytest.mark.parametrize("document", documents.ALL)
def test_names_stay_text_and_a_narrow_page_does_not_overflow(show, document):
    page = show(documents.hostile(document()), width=360)
    page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
    assert page.locator("script, img").count() == 0
    assert documents.MARKUP in page.locator("main").inner_text()
    assert not page.evaluate(PAGE_OVERFLOWS)
