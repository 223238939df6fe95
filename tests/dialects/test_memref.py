"""What the memref ops compute: against mlir-runner, and through `run`."""

import random

import numpy as np
import pytest
from oracles.comparison import assert_agree
from support.buffer_pairs import function, verdict
from support.helpers import decide, first_function, mlir_opt

import verify
from verify.dialects.memref.atomics import RmwKind
from verify.dialects.table import standard_table

TABLE = standard_table()
BASE = np.arange(96, dtype=np.int8)  # A stride in bytes is then one in elements.


def type_of(view):
    """That of the same view of i32."""
    offset = view.ctypes.data - BASE.ctypes.data
    shape = "".join(f"{size}x" for size in view.shape)
    return f"memref<{shape}i32, strided<{list(view.strides)}, offset: {offset}>>"


def random_view(draw, view):
    """An op, and what numpy makes of it."""
    rank, kind = view.ndim, draw.choice(["slice", "slice", "transpose", "expand", "reinterpret"])
    if kind == "slice":
        starts = [draw.randrange((size + 1) // 2) for size in view.shape]
        steps = [draw.choice([1, 1, 2]) for _ in starts]
        new = view[tuple(map(slice, starts, view.shape, steps))]
        strides = [step * stride for step, stride in zip(steps, view.strides, strict=True)]
        new = np.lib.stride_tricks.as_strided(new, strides=strides)
        return f"subview %v{starts} {list(new.shape)} {steps} : OLD to NEW", new
    if kind == "transpose":
        axes = draw.sample(range(rank), rank)
        before, after = (", ".join(f"d{axis}" for axis in each) for each in (range(rank), axes))
        return f"transpose %v ({before}) -> ({after}) : OLD to NEW", view.transpose(axes)
    if kind == "expand" and view.shape[0] in (4, 6):
        shape, strides = (2, view.shape[0] // 2, *view.shape[1:]), view.strides
        new = np.lib.stride_tricks.as_strided(view, shape, (strides[0] * shape[1], *strides))
        groups = [[0, 1], *([axis] for axis in range(2, rank + 1))]
        return f"expand_shape %v {groups} output_shape {list(shape)} : OLD into NEW", new
    offset, stride = draw.randrange(20), draw.randrange(8, 12)
    layout = f"offset: [{offset}], sizes: [4, 4], strides: [{stride}, 2]"
    new = np.lib.stride_tricks.as_strided(BASE[offset:], (4, 4), (stride, 2))
    return f"reinterpret_cast %v to {layout} : OLD to NEW", new


def loop(*body):
    start = "scf.for %n = %c0 to %c96 step %c1 iter_args(%sum = %k0) -> i32 {"
    return f"{start}; {'; '.join(body)}; }}"


def random_program(seed):
    """Writes through a chain of views of a numbered buffer, and gives a checksum of the buffer."""
    draw, view, type = random.Random(seed), BASE.reshape(4, 6, 4), "memref<4x6x4xi32>"
    lines = [
        "%bytes = memref.alloca() : memref<400xi8>",
        f"%words = memref.view %bytes[%c8][] : memref<400xi8> to {type}",
        f"%v0 = memref.cast %words : {type} to {type_of(view)}",
        f"%flat = memref.collapse_shape %words [[0, 1, 2]] : {type} into memref<96xi32>",
        "%unused = "
        + loop(
            "%e = arith.index_cast %n : index to i32",
            "memref.store %e, %flat[%n] : memref<96xi32>",
            "scf.yield %e : i32",
        ),
    ]
    for number in range(3):
        type = type_of(view)
        op, view = random_view(draw, view)
        op = op.replace("%v", f"%v{number}").replace("OLD", type).replace("NEW", type_of(view))
        lines.append(f"%v{number + 1} = memref.{op}")
    first, second = (", ".join(f"%c{draw.randrange(n)}" for n in view.shape) for _ in range(2))
    kind = draw.choice(
        [kind for kind in RmwKind("kind").cases if kind[-1] != "f" and kind != "muli"]
    )
    type = type_of(view)
    plain = type.partition(",")[0] + ">"
    lines += [
        f"%copy = memref.alloca() : {plain}",
        f"memref.copy %v3, %copy : {type} to {plain}",
        f"%old = memref.atomic_rmw {kind} %x, %copy[{first}] : (i32, {plain}) -> i32",
        f"memref.store %old, %copy[{second}] : {plain}",
        f"memref.copy %copy, %v3 : {plain} to {type}",
        f"%byte = memref.load %bytes[%c{8 + 4 * draw.randrange(96)}] : memref<400xi8>",
        "%all = "
        + loop(
            "%e = memref.load %flat[%n] : memref<96xi32>",
            "%scaled = arith.muli %sum, %k31 : i32",
            "%next = arith.addi %scaled, %e : i32",
            "scf.yield %next : i32",
        ),
        "return %all, %old, %byte : i32, i32, i8",
    ]
    return first_function(function("%x: i32", ";".join(lines)))


def test_views_copies_and_atomics_agree_with_the_runner():
    assert_agree(map(random_program, range(10)), rows=4)


def test_run_gives_the_buffers_after_the_results():
    arguments = "%m: memref<?x2xi8, strided<[?, 2], offset: ?>>, %n: memref<f32>, %x: i8"
    body = "%v = memref.load %m[%c0, %c1] : M; memref.store %x, %m[%c1, %c0] : M; return %v : i8"
    given = [[[1, 2], [3, 4]], 0.5, -7]
    assert verify.run(function(arguments, body), given) == [2, [[1, 2], [-7, 4]], 0.5]


def test_run_starts_from_a_globals_initial_value():
    body = "%g = memref.get_global @g : M; memref.copy %g, %m : M to M"
    text = function("%m: memref<2xi1>", body, "memref.global @g : M = dense<[true, false]>")
    assert verify.run(text, [[False, True]]) == [[True, False]]


def test_run_tells_what_is_unwritten_or_freed():
    body = "%a = memref.alloc() : M; memref.store %k5, %a[%c1] : M; memref.dealloc %m : M"
    text = function("%m: memref<2xi32>", f"{body}; return %a : M")
    assert verify.run(text, [[1, 2]]) == [["poison", 5], "freed"]


def test_run_takes_a_pointer_as_its_scalars():
    body = "%p = spirv.PtrAccessChain %m[%k1] : M, i32 -> M;"
    body += "%v = spirv.AtomicIAdd <Device> <None> %p, %k3 : M"
    text = function("%m: !spirv.ptr<i32, CrossWorkgroup>", body)
    assert verify.run(text, [[10, 20]]) == [[10, 23]]
    with pytest.raises(verify.UndefinedBehaviour, match="out of bounds"):
        verify.run(text, [[10]])


@pytest.mark.parametrize("given", [[1, 2, 3], 4, [[1], [2]], [1, "x"]])
def test_run_refuses_other_contents(given):
    with pytest.raises(ValueError, match=r"does not have the shape of memref|is not a value"):
        verify.run(function("%m: memref<2xi32>", ""), [given])


@pytest.mark.parametrize(
    ("start", "expected"),
    [("dense<[1, 1]>", "proved"), ("dense<2>", "unsupported"), ("uninitialized", "unsupported")],
)
def test_a_global_keeps_its_initial_value(start, expected):
    body = "%g = memref.get_global @g : memref<2xi32>; %v = memref.load %g[%i] : memref<2xi32>;"
    declared = 'memref.global "private" @g : memref<2xi32> = '
    pair = (
        function("%i: index", body + "return %v : i32", declared + x) for x in ("dense<1>", start)
    )
    assert decide(*pair).verdict == expected


def test_an_invariant_load_is_a_promise():
    load, store = "%v = memref.load %a[%c0] {} : M;", "memref.store %k1, %a[%c0] : M;"
    for body, expected in [
        (load, "proved"),
        (load + store, "unsupported"),
        (store + load, "unsupported"),
    ]:
        pair = (body.format(hint) + "return %v : i32" for hint in ("", "invariant(true)"))
        assert verdict("%a: memref<4xi32>", *pair) == expected


def test_an_older_tool_numbers_the_kinds_its_own_way():
    text = function(
        "%a: memref<4xi32>, %v: i32",
        "%old = memref.atomic_rmw ori %v, %a[%c0] : (i32, M) -> i32;"
        '%r:2 = affine.parallel (%i) = (0) to (2) reduce ("andi", "muli") -> (i32, i32) {;'
        "affine.yield %v, %old : i32, i32; }; return %r#0, %r#1 : i32, i32",
    )
    tool = verify.Tool(mlir_opt(19), "--cse --mlir-print-op-generic")
    with pytest.warns(UserWarning, match="changed nothing"):
        assert verify.check(text, tool).counts == {"proved": 1}


def test_a_yielded_buffer_travels_through_a_variable():
    def chosen(then, otherwise):
        return function(
            "%a: memref<4xi32>, %b: memref<4xi32>, %p: i1, %i: index",
            f"%m = scf.if %p -> M {{; scf.yield {then} : M; }}"
            f" else {{; scf.yield {otherwise} : M; }};"
            "memref.store %k1, %m[%i] : M",
        )

    target = verify.lower(chosen("%a", "%b"), verify.Tool(mlir_opt()))
    assert "spirv.Variable : !spirv.ptr<!spirv.ptr<" in target
    assert decide(chosen("%a", "%b"), target).verdict == "proved"
    assert decide(chosen("%b", "%a"), target).verdict == "refuted"


def test_a_global_may_be_read_under_index_fits():
    body = "%g = memref.get_global @g : memref<2xi32>; %v = memref.load %g[{}] : memref<2xi32>;"
    declared = 'memref.global "private" @g : memref<2xi32> = dense<1>'
    pair = (
        function("%i: index", body.format(at) + "return %v : i32", declared) for at in ("%i", "%c0")
    )
    assert decide(*pair, index_width=32).verdict == "refuted"


def test_a_source_may_not_stride_further_than_an_index_can():
    view = "memref<2xi32, strided<[?]>>"
    source = (
        f"%v = memref.subview %m[0] [2] [%n] : M to {view}; %r = memref.load %v[%c0] : {view};"
        "return %r : i32"
    )
    target = (
        "%end = arith.muli %n, %c2 overflow<nsw> : index; %i = arith.andi %end, %c1 : index;"
        "%r = memref.load %m[%i] : M; return %r : i32"
    )
    arguments = "%m: memref<4xi32>, %n: index"
    assert verdict(arguments, source, target) == "proved"
    assert verdict(arguments, source, target.replace("%n, %c2", "%n, %c4")) == "refuted"


def test_a_source_may_not_transfer_through_a_cast_that_lies():
    read = "%v = vector.transfer_read {}[%i, %j], %k0 : {}, vector<2xi32>;"
    read += "return %v : vector<2xi32>"
    cast = "%s = memref.cast %m : M to memref<2x2xi32>; "
    source, target = cast + read.format("%s", "memref<2x2xi32>"), read.format("%m", "M")
    assert verdict("%m: memref<?x2xi32>, %i: index, %j: index", source, target) == "proved"
