"""Tensor ops that are hoisted to where their operands need not fit."""

import pytest
from support.buffer_pairs import outcome
from support.helpers import decide
from support.kernel_pairs import kernel

ARGUMENTS = "%t: tensor<4xi32>, %i: index, %p: i1"
EXTRACT = "%x = tensor.extract %t[%i] : M"
FIRST_OF_TWO = "%x = tensor.extract %s[%c0] : tensor<2xi32>"
READ = "%v = vector.transfer_read %t[%i], %k0 {} : M, vector<2xi32>;"
READ += "%x = vector.extract %v[0] : i32 from vector<2xi32>"
HOISTED = [
    EXTRACT,
    f"%s = tensor.extract_slice %t[%i] [2] [1] : M to tensor<2xi32>; {FIRST_OF_TWO}",
    "%s = tensor.insert %k1 into %t[%i] : M; %x = tensor.extract %s[%c0] : M",
    "%d = tensor.splat %k1[%i] : tensor<?xi32>;"
    f"%s = tensor.cast %d : tensor<?xi32> to tensor<2xi32>; {FIRST_OF_TWO}",
    READ,
    READ.replace("{}", "{in_bounds = [true]}"),
    "%v = vector.broadcast %k1 : i32 to vector<2xi32>;"
    "%s = vector.transfer_write %v, %t[%i] : vector<2xi32>, M; %x = tensor.extract %s[%c0] : M",
]


def guarded(inside="", before="", otherwise="%k0"):
    arms = f"{{; {inside}; scf.yield %x : i32; }} else {{; scf.yield {otherwise} : i32; }}"
    return f"{before}; %r = scf.if %p -> i32 {arms}; return %r : i32"


@pytest.mark.parametrize("ops", HOISTED)
def test_hoisting_out_of_a_branch_is_neither_refuted_nor_proved(ops):
    found = outcome(ARGUMENTS, guarded(ops), guarded(before=ops))
    assert found.verdict == "tested"
    assert "on operands that do not fit" in found.reason


def test_nor_is_hoisting_out_of_a_loop_that_makes_no_trip():
    head = "%n = arith.index_castui %p : i1 to index;"
    head += "%r = scf.for %j = %c0 to %n step %c1 iter_args(%a = %k0) -> i32 {"
    tail = "scf.yield %x : i32; }; return %r : i32"
    found = outcome(ARGUMENTS, f"{head}; {HOISTED[1]}; {tail}", f"{HOISTED[1]}; {head}; {tail}")
    assert found.verdict == "tested"


SUBSETS = [
    (
        "vector<2xi32>",
        "vector.transfer_read {}[%i], %k0 : M, vector<2xi32>",
        "vector.transfer_write {}, {}[%i] : vector<2xi32>, M",
    ),
    (
        "tensor<2xi32>",
        "tensor.extract_slice {}[%i] [2] [1] : M to tensor<2xi32>",
        "tensor.insert_slice {} into {}[%i] [2] [1] : tensor<2xi32> into M",
    ),
]


@pytest.mark.parametrize(("part", "read", "write"), SUBSETS)
@pytest.mark.parametrize(("op", "verdict"), [("addi", "tested"), ("subi", "refuted")])
def test_a_part_may_be_read_before_a_loop_and_written_back_after(part, read, write, op, verdict):
    loop = "%n = arith.index_castui %p : i1 to index; %r = scf.for %j = %c0 to %n step %c1"
    source = f"{loop} iter_args(%a = %t) -> M {{; %v = {read.format('%a')};"
    source += f"%w = arith.addi %v, %v : {part}; %b = {write.format('%w', '%a')};"
    source += "scf.yield %b : M; }; return %r : M"
    target = f"%v = {read.format('%t')}; {loop} iter_args(%a = %v) -> {part} {{;"
    target += f"%w = arith.{op} %a, %a : {part}; scf.yield %w : {part}; }};"
    target += f"%b = {write.format('%r', '%t')}; return %b : M"
    assert outcome(ARGUMENTS, source, target).verdict == verdict


def test_a_write_alone_needs_its_guard():
    write = "%v = vector.broadcast %k1 : i32 to vector<2xi32>;"
    write += "%s = vector.transfer_write %v, %t[%i] {in_bounds = [true]} : vector<2xi32>, M"
    source = "%fits = arith.cmpi ult, %i, %c3 : index; %r = scf.if %fits -> M {;"
    source += f"{write}; scf.yield %s : M; }} else {{; scf.yield %t : M; }}; return %r : M"
    assert outcome(ARGUMENTS, source, f"{write}; return %s : M").verdict == "refuted"


def test_what_it_gives_there_is_poison():
    unless = "%z = arith.andi %x, %k0 : i32"
    target = guarded(before=f"{EXTRACT}; {unless}", otherwise="%z")
    found = outcome(ARGUMENTS, guarded(EXTRACT), target)
    assert (found.verdict, found.witness["kind"]) == ("refuted", "poison")


def test_it_hides_no_other_fault():
    target = guarded(before=EXTRACT, otherwise="%k1")
    assert outcome(ARGUMENTS, guarded(EXTRACT), target).verdict == "refuted"


def test_an_op_that_the_specification_makes_undefined_stays_so():
    dim = "%n = tensor.dim %t, %i : M; %x = arith.index_cast %n : index to i32"
    assert outcome(ARGUMENTS, guarded(dim), guarded(before=dim)).verdict == "refuted"


def test_a_transfer_on_a_buffer_stays_undefined_beside_one_on_a_tensor():
    arguments = f"{ARGUMENTS}, %m: memref<4xi32>"
    load = "%w = vector.transfer_read %m[%i], %k0 : memref<4xi32>, vector<2xi32>"
    found = outcome(arguments, guarded(f"{READ}; {load}"), guarded(before=f"{READ}; {load}"))
    assert (found.verdict, found.witness["kind"]) == ("refuted", "undefined behaviour")


def test_straight_line_code_has_nothing_to_hoist_from():
    found = outcome(ARGUMENTS, "return %k0 : i32", f"{EXTRACT}; return %k0 : i32")
    assert (found.verdict, found.witness["kind"]) == ("refuted", "undefined behaviour")


SIZED = "%t: tensor<?xi32>, %u: tensor<?xi32>, %o: tensor<2xi32>, %p: i1"
FIRST = "%x = tensor.extract %s[%c0] : "
EACH = "affine_map<(d0) -> (d0)>"


def generic(body):
    trait = f'{{indexing_maps = [{EACH}, {EACH}, {EACH}], iterator_types = ["parallel"]}}'
    operands = "ins(%o, %t : tensor<2xi32>, M) outs(%o : tensor<2xi32>)"
    region = f"{{; ^bb0(%a: i32, %b: i32, %y: i32):; %e = {body}; linalg.yield %e : i32; }}"
    return f"%s = linalg.generic {trait} {operands} {region} -> tensor<2xi32>"


@pytest.mark.parametrize(
    "ops",
    [
        f"{generic('arith.addi %a, %b : i32')}; {FIRST} tensor<2xi32>",
        f"%s = arith.addi %t, %u : M; {FIRST} M",
        f"%s, %h = arith.mului_extended %t, %u : M; {FIRST} M",
        f"%c = arith.cmpi eq, %t, %t : M; %s = arith.select %c, %t, %u : tensor<?xi1>, M;{FIRST} M",
    ],
)
def test_an_op_may_be_hoisted_to_where_the_sizes_of_its_tensors_differ(ops):
    hoisted, _, read = ops.rpartition(";")
    found = outcome(SIZED, guarded(ops), guarded(read, before=hoisted))
    assert found.verdict == "tested"
    assert "on operands that do not fit" in found.reason


def test_a_division_in_a_hoisted_region_stays_undefined():
    op, read = generic("arith.divui %a, %b : i32"), f"{FIRST} tensor<2xi32>"
    found = outcome(SIZED, guarded(f"{op}; {read}"), guarded(read, before=op))
    assert (found.verdict, found.witness["kind"]) == ("refuted", "undefined behaviour")


def test_one_boolean_selects_among_tensors_of_different_sizes():
    arms = "{; scf.yield %t : M; } else {; scf.yield %u : M; }"
    branch = f"%r = scf.if %p -> M {arms}; return %r : M"
    select = "%r = arith.select %p, {} : M; return %r : M".format
    assert outcome(SIZED, branch, select("%t, %u")).verdict == "proved"
    assert outcome(SIZED, select("%t, %u"), branch).verdict == "proved"
    assert outcome(SIZED, branch, select("%u, %t")).verdict == "refuted"


def test_a_kernel_may_hoist_too():
    before = "%i = gpu.thread_id x; %v = memref.load %a[%i] : M;"
    before += "%t = tensor.splat %v : tensor<2xi32>; %p = arith.cmpi ult, %i, %c2 : index"
    read = "%x = tensor.extract %t[%i] : tensor<2xi32>"
    body = "{}; {}; scf.if %p {{; {}; memref.store %x, %o[%i] : M; }}".format
    sides = body(before, "", read), body(before, read, "")
    assert decide(*map(kernel, sides)).verdict == "tested"
