"""`linalg` means what its loops do, in each version's syntax."""

import subprocess

import pytest
from oracles.comparison import assert_agree
from support.buffer_pairs import function, verdict
from support.helpers import SPELLINGS, first_function, mlir_opt

import verify
from strategies.generation import generate
from verify.dialects.table import standard_table
from verify.ir.text.printer import print_module
from verify.ir.text.reader import read


def generic(maps, kinds, groups, body, loops="i"):
    """`kinds` has a letter for each loop."""
    listed = ", ".join(f"affine_map<({loops}) -> ({each})>" for each in maps)
    iterators = ", ".join({"p": '"parallel"', "r": '"reduction"'}[kind] for kind in kinds)
    trait = f"{{indexing_maps = [{listed}], iterator_types = [{iterators}]}}"
    return f"linalg.generic {trait} {groups} {{; {body}; }}"


def moved(maps=("i", "i"), more=""):
    body = "^bb0(%x: i32, %y: i32):; linalg.yield %x : i32"
    return generic(maps, "p", f"ins(%a : M) outs(%b : M) {more}", body)


CONVOLUTION = function(
    "%a: memref<4xi32>, %w: memref<2xi32>, %s: i32, %o: memref<3xi32>",
    generic(
        ["i + j", "j", "", "i"],
        "pr",
        "ins(%a, %w, %s : M, memref<2xi32>, i32) outs(%o : memref<3xi32>)",
        "^bb0(%x: i32, %y: i32, %z: i32, %old: i32):; %p = arith.muli %x, %y : i32;"
        "%j = linalg.index 1 : index; %k = arith.index_cast %j : index to i32;"
        "%q = arith.muli %k, %z : i32; %r = arith.addi %p, %q : i32;"
        "%new = arith.addi %old, %r : i32; linalg.yield %new : i32",
        "i, j",
    ),
)
NAMED = function(
    "%a: memref<2xi8>, %b: memref<2xi8>, %s: i8",
    "linalg.copy ins(%a : M) outs(%b : M); linalg.fill ins(%s : i8) outs(%a : M)",
)
TRANSPOSED_CAST = function(
    "%a: memref<2x3xi8>, %b: memref<2x3xi32>, %t: memref<3x2xi32>",
    "linalg.copy {cast = #linalg.type_fn<cast_unsigned>} ins(%a : M) outs(%b : memref<2x3xi32>);"
    + generic(
        ["j, 2 - i", "i, j"],
        "pp",
        "ins(%b : memref<2x3xi32>) outs(%t : memref<3x2xi32>)",
        "^bb0(%x: i32, %y: i32):; linalg.yield %x : i32",
        "i, j",
    ),
)


def test_a_convolution_runs():
    assert verify.run(CONVOLUTION, [[1, 2, 3, 4], [10, 1], 100, [0, 0, 1000]])[-1] == [
        112,
        123,
        1134,
    ]


@pytest.mark.parametrize(("cast", "wide"), [("signed", -1), ("unsigned", 255)])
def test_a_copy_casts(cast, wide):
    copy = f"linalg.copy {{cast = #linalg.type_fn<cast_{cast}>}} ins(%a : M) outs(%b : memref<f32>)"
    assert verify.run(function("%a: memref<i8>, %b: memref<f32>", copy), [-1, 0])[-1] == wide


def test_a_tensor_is_a_new_value():
    body = "^bb0(%x: i32, %y: i32):; %s = arith.addi %x, %y : i32; linalg.yield %s : i32"
    sums = generic(["i, j", "j"], "rp", "ins(%a : M) outs(%o : tensor<2xi32>)", body, "i, j")
    text = function(
        "%a: tensor<2x2xi32>, %o: tensor<2xi32>",
        f"%r = {sums} -> tensor<2xi32>; return %r, %o : tensor<2xi32>, tensor<2xi32>",
    )
    assert verify.run(text, [[[1, 2], [3, 4]], [10, 20]]) == [[14, 26], [10, 20]]


@pytest.mark.filterwarnings("ignore:the target is the source")
@pytest.mark.parametrize("version", SPELLINGS)
@pytest.mark.parametrize("generic_syntax", [False, True])
def test_each_version_reads_ours_and_we_read_its(version, generic_syntax):
    table, flags = standard_table(), ["--mlir-print-op-generic"] * generic_syntax
    for text in (CONVOLUTION, NAMED.replace("linalg.copy", "//") if version == 14 else NAMED):
        ours = print_module(read(text, table), table, version, generic=generic_syntax)
        run = subprocess.run(
            [mlir_opt(version), *flags], input=ours, text=True, capture_output=True
        )
        assert run.returncode == 0, run.stderr
        assert verify.check(text, run.stdout).counts == {"proved": 1}


def test_generated_programs_agree_with_their_loops():
    text = "".join(x.text for x in generate(0, 40, ops=["linalg"]) if "tensor" not in x.text)
    report = verify.check(text, verify.Tool(mlir_opt(), "--convert-linalg-to-loops"), timeout=600)
    assert report.counts.keys() == {"proved", "tested"}
    assert all("bound" in each for each in report.results if each["verdict"] == "tested")


def test_a_wrong_map_is_refuted_and_a_tiling_hint_is_passed_over():
    arguments = "%a: memref<4xi32>, %b: memref<4xi32>"
    assert verdict(arguments, moved(), moved(("3 - i", "i"))) == "refuted"
    hinted = moved(more="attrs = {lowering_config = #iree_codegen.lowering_config<x = [[1]]>}")
    assert verdict(arguments, hinted, "memref.copy %a, %b : M to M") == "proved"
    assert verdict(arguments, moved(more="attrs = {other}"), moved()) == "unsupported"


def test_sizes_that_differ_are_undefined():
    with pytest.raises(verify.UndefinedBehaviour, match="sizes do not agree"):
        verify.run(function("%a: memref<?xi32>, %b: memref<?xi32>", moved()), [[1], [2, 3]])


@pytest.mark.parametrize(
    ("maps", "cause"),
    [
        (["i"], "an indexing map for each operand"),
        (["i, i", "i"], "cannot index"),
        (["i + 1", "0"], "whose size no operand gives"),
    ],
)
def test_ill_typed(maps, cause):
    with pytest.raises(verify.ReadError, match=cause):
        first_function(function("%a: memref<4xi32>, %b: memref<4xi32>", moved(maps)))


def test_the_runner_agrees():
    assert_agree(map(first_function, (CONVOLUTION, NAMED, TRANSPOSED_CAST)))
