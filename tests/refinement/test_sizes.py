"""Sizes and positions at the edge of what an index holds, and accesses of very many lanes."""

import pytest
from support.buffer_pairs import outcome


@pytest.mark.parametrize(
    ("type", "index", "through"),
    [
        ("?x?", "%c0, %c0", "tensor.collapse_shape %t [[0, 1]] : M into tensor<?xi32>"),
        ("?", "%c0", "tensor.concat dim(0) %t, %t : (M, M) -> M"),
    ],
)
def test_no_argument_is_so_large_that_a_size_wraps_in_the_target(type, index, through):
    source = f"%v = tensor.extract %t[{index}] : M; return %v : i32"
    target = f"%x = {through}; %v = tensor.extract %x[{{}}] : tensor<?xi32>; return %v : i32"
    arguments = f"%t: tensor<{type}xi32>"
    assert outcome(arguments, source, target.format("%c0"), timeout=1).verdict != "refuted"
    assert outcome(arguments, source, target.format("%c1")).verdict == "refuted"


def test_a_target_may_widen_a_transfer_whose_end_then_overflows():
    read = "vector.transfer_read %m[%i], %k0 : M, vector<{}xi32>"
    source = f"%v = {read.format(2)}; return %v : vector<2xi32>"
    target = f"""%w = {read.format(4)};
        %v = vector.shuffle %w, %w [0, 1] : vector<4xi32>, vector<4xi32>;
        return %v : vector<2xi32>"""
    assert outcome("%m: memref<?xi32>, %i: index", source, target).verdict == "proved"


def test_a_negative_start_is_undefined_under_in_bounds_too():
    read = "%v = vector.transfer_read %m[%i], %k0, %on {} : M, vector<4xi32>;"
    read += "return %v : vector<4xi32>"
    arguments = "%m: memref<8xi32>, %i: index, %on: vector<4xi1>"
    source, target = read.format("{in_bounds = [true]}"), read.format("")
    assert outcome(arguments, source, target).verdict == "proved"


@pytest.mark.parametrize(
    ("lanes", "op", "limit"),
    [
        (257, "scatter %m[%i][%v], %on, %v : M, {V}, {K}, {V}", "vector.scatter of over 256"),
        (257, "compressstore %m[%i], %on, %v : M, {K}, {V}", "vector.compressstore of over 256"),
        (8193, "maskedstore %m[%i], %on, %v : M, {K}, {V}", "a masked access of over 8,192"),
    ],
)
def test_a_limit_on_lanes_is_named(lanes, op, limit):
    value, mask = f"vector<{lanes}xi32>", f"vector<{lanes}xi1>"
    text = "vector." + op.format(V=value, K=mask)
    found = outcome(f"%m: memref<?xi32>, %i: index, %on: {mask}, %v: {value}", text, text)
    assert found.verdict == "unsupported" and limit in found.reason


BOX = "memref<?x?x?xi32>"
BOXES = [(f"%m: {BOX}", ""), ("%a: index, %b: index", f"%m = memref.alloc(%c0, %a, %b) : {BOX}")]
SIDES = f"%y = memref.dim %m, %c1 : {BOX}; %z = memref.dim %m, %c2 : {BOX}"


@pytest.mark.parametrize(("arguments", "made"), BOXES)
def test_the_other_sizes_of_an_empty_buffer_have_a_product_that_fits(arguments, made):
    area = f"{made}; {SIDES}; %r = arith.muli %y, %z FLAGS : index; return %r : index"
    sides = (area.replace("FLAGS", flags) for flags in ("", "overflow<nsw>"))
    found = outcome(arguments, *sides, timeout=1)
    assert found.verdict in ("proved", "tested")


@pytest.mark.parametrize(("arguments", "made"), BOXES)
def test_an_empty_buffer_may_still_have_other_sizes(arguments, made):
    first = f"{made}; {SIDES}; %x = memref.dim %m, %c0 : {BOX}; %e = arith.cmpi eq, %x, %c0 : index"
    source = f"{first}; %s = arith.minui %y, %z : index; %r = arith.select %e, %s, %c0 : index"
    found = outcome(arguments, f"{source}; return %r : index", f"{made}; return %c0 : index")
    assert found.verdict == "refuted"
