"""Lit tests as they are: chunks, RUN lines and expected errors."""

import pytest
from support.helpers import mlir_opt

import verify
from verify.ir.errors import Source
from verify.tools.mlir_opt import lit

FUNCTION = """\
func.func @f(%a: i32) -> i32 {
  %0 = arith.addi %a, %a : i32
  return %0 : i32
}
"""


@pytest.fixture
def tool():
    return verify.Tool(mlir_opt())


@pytest.mark.parametrize(
    ("line", "passes"),
    [
        ("mlir-opt %s -split-input-file -cse -verify-diagnostics | FileCheck %s -x", ["--cse"]),
        ("mlir-opt %s --cse \\\n// RUN:   --canonicalize -o %t", ["--cse --canonicalize"]),
        ("mlir-opt %s -cse | mlir-opt -sccp 2>&1 | FileCheck %s", ["--cse --sccp"]),
        ("mlir-opt -cse %s\n// RUN: my-opt -sccp %s", ["--cse", "--sccp"]),
        (
            "mlir-opt %s -pass-pipeline 'builtin.module(cse)'",
            ["'--pass-pipeline=builtin.module(cse)'"],
        ),
        ("mlir-opt %s -cse --load-pass-plugin=x.so; touch y", ["--cse"]),
        ("cat %s | env A=1 mlir-opt -cse && mlir-opt %s -sccp", ["--cse", "--sccp"]),
        (
            "true\n// DEFINE: %{a} = -cse\n// DEFINE: %{b} = mlir-opt %{a}\n// RUN: %{b} %s",
            ["--cse"],
        ),
        ("mlir-opt %s -p 'builtin.module(cse)'", ["'--pass-pipeline=builtin.module(cse)'"]),
        ("not mlir-opt %s -cse", []),
        ("sh -c 'mlir-opt -cse'", []),
    ],
)
def test_only_passes_are_taken_from_a_run_line(tool, line, passes):
    assert [each.passes for each in tool.for_file(Source(f"// RUN: {line}\n"))] == (
        passes or [None]
    )


@pytest.mark.parametrize("flag", ["'--cse", "-a " * 30_000])
def test_a_run_line_that_cannot_be_followed_is_an_error(tool, flag):
    text = f"\n// RUN: mlir-opt {flag}\n// RUN: mlir-opt --cse\n{FUNCTION}"
    refused, other = verify.check(text, tool).results
    assert (refused["verdict"], other["verdict"]) == ("error", "proved")
    assert ":2:8: " in refused["reason"]


def test_each_run_line_gives_its_own_results(tool):
    lines = "".join(f"// RUN: mlir-opt %s {flag}\n" for flag in ("-cse", "-canonicalise", "-sccp"))
    first, second, third = verify.check(lines + FUNCTION, tool).results
    assert [(x["verdict"], x["passes"]) for x in (first, third)] == [
        ("proved", "--cse"),
        ("proved", "--sccp"),
    ]
    assert second["verdict"] == "error"
    assert "did you mean --canonicalize?" in second["reason"]


def test_a_chunk_costs_only_itself(tool):
    ill_typed = FUNCTION.replace("addi", "addf")
    chunks = [FUNCTION, "}\n", ill_typed, "// expected-error @+2 {{float}}\n" + ill_typed, FUNCTION]
    for against in (None, tool):
        results = verify.check("// -----\n".join(chunks), against).results
        assert sorted((result["line"], result["verdict"]) for result in results) == [
            (1, "proved"),
            (6, "error"),
            (8, "error"),
            (14, "declined"),
            (19, "proved"),
        ]


def test_a_ruler_is_no_marker():
    assert len(list(lit.chunks(Source("// ----------\n// -----// IR Dump\n// ----\n")))) == 1


def test_a_function_without_results_returns_its_unused_values():
    text = "func.func @f(%a: i32) {\n  %0 = arith.addi %a, %a : i32\n  return\n}\n"
    [result] = verify.check(text, lambda text: text.replace("addi", "subi")).results
    assert result["verdict"] == "refuted"


def test_a_test_that_is_not_run_in_chunks_shares_its_script(tool):
    script = """module attributes {transform.with_named_sequence} {
      transform.named_sequence @__transform_main(%m: !transform.any_op {transform.readonly}) {
        transform.yield
      }
    }"""
    chunks = "// RUN: mlir-opt %s --transform-interpreter\n" + FUNCTION, script
    assert verify.check("// -----\n".join(chunks), tool).counts == {"proved": 1}


def test_an_expectation_in_a_comment_is_not_the_tools_error(tool):
    text = FUNCTION.replace("addi", "divui").replace("i32", "i8") + "// expected-error {{other}}\n"
    [output] = tool.with_passes("--convert-arith-to-spirv").rewrite([text])
    assert "failed to legalize" in output.reason
