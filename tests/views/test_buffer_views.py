"""A witness with buffers, as each view shows it."""

import pytest
from support.buffer_pairs import function

import verify

ARGUMENTS = "%m: memref<3xi8, strided<[2]>>, %big: memref<100x100xi8>"
LOOP = "scf.for %i = %c0 to %c3 step %c1 {{; %v = memref.load %big[%c50, {}] : memref<100x100xi8>;"
LOOP += "memref.store %v, %m[%i] : M; }}"


@pytest.fixture(scope="module")
def report():
    limited = LOOP.format("%j").replace("%v =", "%j = arith.andi %i, %c1 : index; %v =")
    return verify.check(function(ARGUMENTS, LOOP.format("%i")), function(ARGUMENTS, limited))


@pytest.mark.parametrize("format", ["text", "markdown"])
def test_a_buffer_is_a_table_with_the_store_and_its_trip(report, format):
    lines = [line.split() for line in report.render(format).splitlines()]
    start = lines.index(["%m", "[0]", "gap", "1", "[1]", "gap", "3", "[2]"])
    inputs, _, before, source, target, mark = lines[start - 1 : start + 5]
    assert " ".join(inputs) in [f"%big = [50,{column}] = 1, else 0" for column in (0, 2)]
    assert before == ["before", *"00000"]
    assert {source[5], target[5]} == {"0", "1"} and mark == ["^^^"]
    assert " ".join(target[6:]) == "from memref.store %v, %m[%i], in trip 3"


def test_the_page_marks_the_cell_on_both_sides(report):
    page = report.render("html")
    table = page[page.index('<table class="cells">') :].partition("</table>")[0]
    assert table.count("<mark") == 2 and table.count("<tr>") == 4
    assert page.count("<b>in trip 3</b>") == 2
