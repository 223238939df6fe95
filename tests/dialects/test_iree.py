"""IREE's ops, and the log of a real compile."""

import subprocess
from pathlib import Path

import pytest
from support.helpers import installed
from support.kernel_pairs import LAYOUT, bound, dispatch, outcome

import verify
from verify.dialects.table import standard_table
from verify.ir.text.printer import print_module
from verify.ir.text.reader import read

ROOT = Path(__file__).parents[2]
BOTH = f"%a = {bound(0, 'M')}; %o = {bound(1, 'M')}"
COPY = "%v = memref.load %a[%i] : M; memref.store %v, %o[%i] : M"
CONSTANT = f"hal.interface.constant.load layout({LAYOUT}) ordinal"
MAPPED = "{mapping = [#iree_codegen.workgroup_mapping<x>]}"
IN_TILE = f"%t = gpu.thread_id x; %i = arith.addi %b, %t : index; {COPY}"
TILED = f"{BOTH}; scf.forall (%b) = (0) to (8) step (4) {{ {IN_TILE} }} {MAPPED}"
BY_ID = f"{BOTH}; %w = hal.interface.workgroup.id[0] : index; %b = arith.muli %w, %c4 : index"


def verdict(source, target):
    return outcome(source, target).verdict


@pytest.mark.parametrize(("word", "expected"), [(0x0201, "proved"), (0x0102, "refuted")])
def test_a_dispatch_means_the_bytes_that_it_leaves(word, expected):
    type = "memref<4xi8>"
    source = f"""%o = {bound(1, type)}; %x = arith.constant 1 : i8; %y = arith.constant 2 : i8;
        memref.store %x, %o[%c2] : {type}; memref.store %y, %o[%c3] : {type}"""
    target = f"""%o = {bound(1, "memref<1xi16>", "%c2")}; %x = arith.constant {word} : i16;
        memref.store %x, %o[%c0] : memref<1xi16>"""
    assert verdict(dispatch(source), dispatch(target)) == expected


def test_an_offset_in_the_layout_is_the_byte_offset():
    type = "memref<4xi32, strided<[1], offset: 4>>"
    source = dispatch(f"%o = {bound(1, type, '%c16')}; memref.store %k1, %o[%c1] : {type}")
    flat = (dispatch(f"{BOTH}; memref.store %k1, %o[%c{at}] : M") for at in (5, 1))
    assert [verdict(source, target) for target in flat] == ["proved", "refuted"]


def test_a_binding_is_no_longer_than_the_source_needs():
    source = dispatch(f"%o = {bound(1, 'memref<4xi32>')}")
    loads = (dispatch(f"%o = {bound(1, 'M')}; memref.load %o[%c{at}] : M") for at in (3, 4))
    assert [verdict(source, target) for target in loads] == ["proved", "refuted"]


@pytest.mark.parametrize(
    ("assumed", "expected"),
    [
        ("%x<umin = 3, umax = 4, udiv = 2>, %y<umax = 9>", "proved"),
        ("%x<umin = 3, umax = 4>, %y<umax = 9>", "refuted"),
        ("%x[<umin = 4, umax = 4>, <umin = 0>], %y[<umax = 9>, <umin = 10>]", "refuted"),
    ],
)
def test_assumptions_on_push_constants(assumed, expected):
    start = f"""{BOTH}; %x = {CONSTANT}(0) : i32; %y = {CONSTANT}(1) : i32;
        %r:2 = util.assume.int {assumed} : i32, i32"""
    sides = (dispatch(f"{start}; memref.store {v}, %o[%c0] : M") for v in ("%r#0", "%k4"))
    assert verdict(*sides) == expected


@pytest.mark.parametrize(("count", "expected"), [(2, "proved"), (1, "refuted"), (3, "refuted")])
def test_a_forall_becomes_workgroups(count, expected):
    target = dispatch(f"{BY_ID}; {IN_TILE}; iree_codegen.workgroup_count_hint({count})")
    assert verdict(dispatch(TILED), target) == expected


@pytest.mark.parametrize(("size", "expected"), [("4, 1, 1", "proved"), ("3, 1, 1", "refuted")])
def test_a_loop_becomes_threads(size, expected):
    source = TILED.replace(IN_TILE, IN_TILE.replace("%t = gpu.thread_id x;", "LOOP") + "}")
    source = source.replace("LOOP", "scf.for %t = %c0 to %c4 step %c1 {")
    assert verdict(dispatch(source, size), dispatch(TILED, size)) == expected


@pytest.mark.parametrize(("count", "expected"), [(2, "proved"), (3, "refuted"), (0, "unsupported")])
def test_a_bound_on_workgroups_needs_the_config(count, expected):
    source = f"{BY_ID}; {IN_TILE}".replace("%c4", "%c3")
    target = source.replace("id[0]", "id[0] upper_bound 2")
    assert (
        verdict(dispatch(source, "2, 1, 1", count), dispatch(target, "2, 1, 1", count)) == expected
    )


@pytest.mark.parametrize("generic", [False, True])
def test_iree_reads_what_is_printed(generic):
    body = f"""{BY_ID}; %x = {CONSTANT}(0) alignment(4) values([4 : i32]) : i32;
        %y = util.assume.int %w<umin = 0, udiv = 2> : index;
        %n = iree_tensor_ext.dispatch.workload.ordinal %y, 0 : index;
        %d = {bound(0, "memref<?xf32>{%n}", "%c0")}; %t = gpu.thread_id y upper_bound 4;
        iree_codegen.workgroup_count_hint(2, %n)"""
    text = dispatch(body, count=2).replace(
        "pipeline = None", "pipeline = #iree_gpu.spirv_pipeline<BaseDistribute>"
    )
    table, tool = standard_table(), installed("iree-opt", "pip install iree-base-compiler")
    printed = print_module(read(text, table), table, 24, generic=generic)

    def through(text, *flags):
        return subprocess.run(
            [tool, *flags], input=text, text=True, stdout=subprocess.PIPE, check=True
        ).stdout

    again = through(printed, *["--mlir-print-op-generic"] * generic)
    assert through(print_module(read(again, table), table, 24)) == through(text)


@pytest.mark.filterwarnings("ignore:.*starts after")
def test_the_log_of_a_miscompile_names_its_pass(tmp_path):
    compiler, log = installed("iree-compile", "pip install iree-base-compiler"), tmp_path / "k.log"
    dumps = [f"--mlir-print-ir-{what}" for what in ("after-all", "after-change", "module-scope")]
    flags = ["--iree-hal-target-device=vulkan", "--mlir-disable-threading", *dumps]
    with log.open("w") as stderr:
        source = ROOT / "examples" / "relu_bytes.mlir"
        subprocess.run([compiler, source, *flags, "-o", tmp_path / "k"], stderr=stderr, check=True)
    results = verify.check(log, timeout=600).results
    [wrong] = [
        each for each in results if each["verdict"] in ("refuted", "invalid", "crash", "error")
    ]
    assert (wrong["verdict"], wrong["pass"]) == ("refuted", "iree-convert-to-spirv")
    witness = wrong["witness"]
    assert int(witness["actual"]["value"]) < int(witness["expected"]["value"]) == 0
    assert sum(each["verdict"] == "proved" for each in results) >= 15


def test_a_layout_may_lack_its_name():
    source = dispatch(f"{BOTH}; %x = {CONSTANT}(0) : i32; memref.store %x, %o[%c0] : M")
    bare = source.replace("#hal.pipeline.layout", "")
    assert bare != source
    assert verdict(source, bare) == "proved"
    assert verdict(bare, bare.replace("ordinal(0)", "ordinal(1)")) == "refuted"
