"""The view for a terminal."""

import re
import subprocess
import sys

import pytest
from support import report_documents as documents

from reports import listing, witness
from reports.text import MANY_RESULTS, render


def alone(finding, **options):
    return render({"counts": {finding["verdict"]: 1}, "findings": [finding]}, **options)


def test_a_finding_shows_the_op_the_inputs_both_results_and_the_origin():
    finding = documents.binary("remsi", "remui")
    shown = finding["witness"]
    lines = alone(finding | {"function": "f", "tool": "my-opt", "passes": "--a"}).splitlines()
    assert lines[:4] == ["refuted  @f  (my-opt, --a)", "", "  %r = arith.remsi %a, %b : i32", ""]
    negative = next(x for x in shown["inputs"] if x["lanes"][0]["value"].startswith("-"))
    assert "{} = {value} ({hex})".format(negative["name"], **negative["lanes"][0]) in lines[4]
    assert lines[5].split()[:2] == ["source", shown["expected"]["value"]]
    assert lines[6].split()[:2] == ["target", shown["actual"]["value"]]
    assert lines[6].endswith("from %r = arith.remui %a, %b : i32")


@pytest.mark.parametrize(("lanes", "lane"), [(4, 0), (4, 3), (64, 40), (300, 290)])
def test_the_caret_is_under_the_lane_that_differs(lanes, lane):
    lines = witness.lines(documents.wrong_lane(lanes, lane)["witness"])
    row = next(number for number, line in enumerate(lines) if f"^ lane {lane}" in line)
    source, target, carets = lines[row - 2 : row + 1]
    differing = {n for n, (a, b) in enumerate(zip(source, target, strict=True)) if a != b and n > 6}
    assert differing
    assert differing <= {n for n, character in enumerate(carets) if character == "^"}
    assert max(map(len, lines)) < 300


def test_undefined_behaviour_says_what_and_where():
    text = alone(documents.binary("addi", "divsi"))
    assert re.search(r"target  undefined behaviour +from %r = arith.divsi", text)
    assert "the target has undefined behaviour: " in text


def test_a_tensor_witness_names_the_element():
    type = "tensor<100000xi32>"
    arguments = f"%t: {type}, %x: i32, %i: index"
    ops = f"tensor.insert %x into %t[%i] : {type}", f"tensor.splat %x : {type}"
    finding = documents.refuted(*(documents.function(arguments, op, type) for op in ops))
    text = alone(finding)
    assert f"element {finding['witness']['source'][0]['index']}" in text
    assert "%t = sizes [100000], [" in text


def test_a_tensor_of_the_wrong_size_shows_both_sizes():
    splat = documents.function("%x: i32", "tensor.splat %x[%n] : tensor<?xi32>", "tensor<?xi32>")
    pair = (splat.replace("  %r", f"  %n = arith.constant {n} : index\n  %r") for n in (2, 3))
    assert "sizes [2] in the source, [3] in the target" in alone(documents.refuted(*pair))


def test_wrong_values_come_first_and_known_findings_are_brief():
    text = render(documents.campaign())
    titles = re.findall(r"^(refuted|crash|invalid) +(\S+)", text, re.MULTILINE)
    in_full, index = ["slice", "dies", "bad-type"], ["slice", "old-remsi", "dies", "bad-type"]
    assert [title for _, title in titles] == in_full + index
    assert "lanewise check old-remsi.mlir" not in text
    assert "lanewise check old-remsi.mlir" in render(documents.campaign(), verbose=True)


def test_a_finding_has_the_reference_the_confirmation_and_the_command():
    text = render(documents.campaign())
    assert text.index("2 : i32, 0 : i32]") < text.index("2 : i32, 3 : i32]")
    for part in (
        "a proved lowering",
        "confirmed: ran both",
        "reproduce: lanewise check slice.mlir",
    ):
        assert part in text


def test_a_campaign_ends_with_its_rate_counts_and_reach():
    text = render(documents.campaign())
    assert "reached: 2 of 3 source ops, 1 of 2 target ops, 1 of 1 pipelines" in text
    assert "source ops never reached: math.tan" in text
    assert "498 programs in 12 s (41.5 a second, 2.2 ops each): 14 refuted, 7 crash," in text
    assert "arith.addi" not in text
    assert re.search(r"90  arith.addi +90 proved", render(documents.campaign(), verbose=True))


def test_a_campaign_that_decided_nothing_does_not_claim_to_be_clean():
    assert render({"counts": {"declined": 9}}).endswith("\nnothing was proved or tested\n")
    assert render({"counts": {"proved": 9}}).endswith("\nno findings\n")


def test_a_check_has_a_line_for_each_function():
    text = render(documents.check())
    assert re.search(r"^proved +@right +assuming index-in-range$", text, re.MULTILINE)
    assert re.search(r"^error +@broken +expected a type$", text, re.MULTILINE)
    assert "unsupported: scf.for (2), a.a (1)" in text


def test_a_check_names_the_passes_only_of_a_file_with_several_runs():
    runs = ("a.mlir", "--one"), ("a.mlir", "--two"), ("b.mlir", "--one")
    results = [{"verdict": "proved", "function": "f", "file": x, "passes": y} for x, y in runs]
    lines = render({"counts": {"proved": 3}, "results": results}).splitlines()
    assert lines[0:6:2] == ["a.mlir  (--one)", "a.mlir  (--two)", "b.mlir"]


def test_a_long_check_lists_only_what_is_short_of_proved():
    document = documents.check()
    document["results"] += [document["results"][0]] * MANY_RESULTS
    assert "@right" not in render(document)
    assert "@loop" in render(document)
    assert render(document, verbose=True).count("@right") == MANY_RESULTS + 1


def test_a_sweep_is_a_map_that_ends_with_the_statement():
    lines = render(documents.sweep()).splitlines()
    assert lines[:3] == ["shader  i8  f32", "2        -    +", "16           R+"]
    assert lines[-1] == documents.sweep()["sweep"]["statement"]


def test_a_replay_says_which_findings_remain():
    text = render(documents.replay())
    assert re.search(r"slice +still there: now refuted", text)
    assert re.search(r"dies +gone: now proved", text)
    assert text.endswith("4 findings: 2 still there, 1 undecided, 1 gone\n")


@pytest.mark.parametrize("document", documents.ALL)
def test_only_our_colours_reach_the_terminal(document):
    hostile = documents.hostile(document())
    plain, coloured = (render(hostile, colour=colour, verbose=True) for colour in (False, True))
    assert plain.replace("\n", "").isprintable()
    assert "\\x1b[2J" in plain
    assert coloured != plain
    assert re.sub(r"\x1b\[[\d;]+m", "", coloured).split() == plain.split()


@pytest.mark.parametrize(
    ("program", "shown"),
    [
        ("module {\n func.func @f() {\n  %0 = a.b\n  return %0\n }\n}", ["%0 = a.b"]),
        (
            "func @f() {\n  %0 = a.b\n  %1 = a.c\n  return %0\n}",
            ["%0 = a.b", "%1 = a.c", "return %0"],
        ),
        ("func.func @f(%a: i1) {\n  return %a\n}", ["func.func @f(%a: i1) {", "  return %a"]),
        ("func.func @f() { %0 = a.b return %0 }", ["func.func @f() { %0 = a.b return %0 }"]),
    ],
)
def test_a_listing_keeps_what_explains_the_result(program, shown):
    assert listing.ops(program) == shown


def test_the_terminal_view_imports_nothing_heavy():
    script = "import sys, reports.render, reports.text; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert "reports.text" in loaded
    assert not {"rich", "jinja2", "numpy", "verify", "xml"} & set(loaded)
