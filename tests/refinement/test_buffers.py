"""What is observed of memory, and when an access is undefined. The verdicts are model-labelled."""

import pytest
from support.buffer_pairs import outcome, verdict
from support.refinement_pairs import EVERY

M4 = "%m: memref<4xi32>, %i: index, %x: i32"
ROWS = "%m: memref<?x?xi32>, %n: memref<?x?xi32>, %i: index, %j: index, %x: i32"
STORE, LOAD = "memref.store %x, %m[%i] : M", "%v = memref.load %m[%i] : M"
RETURN = "return %v : i32"
T4 = "memref<4xi32>"
GLOBALS = f"""
memref.global @g : {T4} = dense<7>
memref.global constant @table : {T4} = dense<[0, 2, 4, 6]>
memref.global @shared : memref<4xi32, 3> = uninitialized
func.func private @own() -> {T4} {{
  %a = memref.alloca() : {T4}
  return %a : {T4}
}}
func.func private @set(%p: {T4}, %i: index, %x: i32) {{
  memref.store %x, %p[%i] : {T4}
  return
}}"""
G, TABLE = (f"%g = memref.get_global @{name} : M" for name in ("g", "table"))
HALF = "memref<2xi32, strided<[1], offset: 1>>"
MIDDLE = f"%s = memref.subview %m[1] [2] [1] : M to {HALF}"
NEW = "%a = memref.alloc() : M"

CASES = {
    "a store counts": (STORE, "", "refuted"),
    "a store of what is there": (f"{LOAD}; memref.store %v, %m[%i] : M", "", "proved"),
    "a store that only the target has": ("", "memref.store %x, %m[%c0] : M", "refuted"),
    "a load that only the target has": ("", LOAD, "refuted"),
    "forwarding": (f"{STORE}; {LOAD}; {RETURN}", f"{STORE}; return %x : i32", "proved"),
    "stores that may meet": (
        f"{STORE}; memref.store %k1, %m[%c1] : M",
        f"memref.store %k1, %m[%c1] : M; {STORE}",
        "refuted",
    ),
    "stores that cannot meet": (
        f"%j = arith.addi %i, %c1 : index; {STORE}; memref.store %k1, %m[%j] : M",
        f"%j = arith.addi %i, %c1 : index; memref.store %k1, %m[%j] : M; {STORE}",
        "proved",
    ),
    "an index that wraps in a small address": (
        STORE,
        "%j = arith.addi %i, %c256 : index; memref.store %x, %m[%j] : M",
        "refuted",
    ),
    "poison in the source": ("%p = ub.poison : i32; memref.store %p, %m[%i] : M", STORE, "proved"),
    "poison in the target": (STORE, "%p = ub.poison : i32; memref.store %p, %m[%i] : M", "refuted"),
    "a poison index": ("", "%p = ub.poison : index; %v = memref.load %m[%p] : M", "refuted"),
    "a freed argument's contents": (
        f"{STORE}; memref.dealloc %m : M",
        "memref.dealloc %m : M",
        "proved",
    ),
    "an argument that is not freed": ("memref.dealloc %m : M", "", "refuted"),
    "a leak": (f"{NEW}; memref.dealloc %a : M", NEW, "proved"),
    "a second dealloc": ("", f"{NEW}; memref.dealloc %a : M; memref.dealloc %a : M", "refuted"),
    "dealloc of the stack": ("", "%a = memref.alloca() : M; memref.dealloc %a : M", "refuted"),
    "dealloc of a global": ("", f"{G}; memref.dealloc %g : M", "refuted"),
    "a callee's stack": ("", "%a = call @own() : () -> M; memref.store %x, %a[%c0] : M", "refuted"),
    "a scope's stack": (
        "",
        "%a = memref.alloca_scope -> M {; %b = memref.alloca() : M;"
        "memref.alloca_scope.return %b : M; }; memref.store %x, %a[%c0] : M",
        "refuted",
    ),
    "a callee's store": ("call @set(%m, %i, %x) : (M, index, i32) -> ()", STORE, "proved"),
    "a global's store": (f"{G}; memref.store %x, %g[%i] : M", "", "refuted"),
    "a global that only the target writes": ("", f"{G}; memref.store %x, %g[%c0] : M", "refuted"),
    "a global's initial value": (
        f"{G}; %v = memref.load %g[%i] : M; {RETURN}",
        "return %k7 : i32",
        "refuted",
    ),
    "a constant's initial value": (
        f"{TABLE}; %v = memref.load %g[%i] : M; {RETURN}",
        f"%w = arith.index_cast %i : index to i32; %v = arith.addi %w, %w : i32; {RETURN}",
        "proved",
    ),
    "a write to a constant": ("", f"{TABLE}; memref.store %k0, %g[%c0] : M", "refuted"),
    "workgroup memory": (
        "%w = memref.get_global @shared : memref<4xi32, 3>;"
        "memref.store %x, %w[%i] : memref<4xi32, 3>",
        "",
        "proved",
    ),
    "a subview": (
        f"{MIDDLE}; memref.store %x, %s[%i] : {HALF}",
        "%j = arith.addi %i, %c1 : index; memref.store %x, %m[%j] : M",
        "proved",
    ),
    "past a subview's end": (
        "%v = memref.load %m[%c3] : M",
        f"{MIDDLE}; %v = memref.load %s[%c2] : {HALF}",
        "refuted",
    ),
    "a view that is not used": (
        "",
        "%s = memref.subview %m[%i] [2] [1] : M to memref<2xi32, strided<[1], offset: ?>>",
        "proved",
    ),
    "an offset that wraps": (
        "",
        "%o = arith.constant 0x4000000000000000 : index;"
        "%s = memref.reinterpret_cast %m to offset: [0], sizes: [8], strides: [%o]"
        " : M to memref<8xi32, strided<[?]>>;"
        "%v = memref.load %s[%c4] : memref<8xi32, strided<[?]>>",
        "refuted",
    ),
    "a cast that lies": (
        "",
        "%d = memref.cast %m : M to memref<?xi32>; %s = memref.cast %d : memref<?xi32> to "
        "memref<2xi32>; %v = memref.load %s[%c0] : memref<2xi32>",
        "refuted",
    ),
    "a selected buffer": (
        f"{NEW}; %b = arith.cmpi eq, %x, %k0 : i32; %s = arith.select %b, %m, %a : M;"
        "memref.store %x, %s[%i] : M",
        f"{LOAD}; %b = arith.cmpi eq, %x, %k0 : i32; %w = arith.select %b, %x, %v : i32;"
        "memref.store %w, %m[%i] : M",
        "proved",
    ),
    "a copy is no alias": (
        f"{NEW}; memref.copy %m, %a : M to M; {STORE}; %v = memref.load %a[%i] : M; {RETURN}",
        f"{STORE}; {LOAD}; {RETURN}",
        "refuted",
    ),
    "realloc keeps the start": (
        f"{NEW}; memref.store %x, %a[%c1] : M; %b = memref.realloc %a(%i) : M to memref<?xi32>;"
        f"%v = memref.load %b[%c1] : memref<?xi32>; {RETURN}",
        "return %k0 : i32",
        "refuted",
    ),
    "a returned buffer's contents": (
        f"{NEW}; memref.store %x, %a[%i] : M; return %a : M",
        f"{NEW}; memref.store %x, %a[%c0] : M; return %a : M",
        "refuted",
    ),
    "a returned buffer's unwritten part": (
        f"{NEW}; return %a : M",
        f"{NEW}; memref.store %x, %a[%c0] : M; return %a : M",
        "proved",
    ),
    "a returned copy": (
        "return %m : M",
        f"{NEW}; memref.copy %m, %a : M to M; return %a : M",
        "refuted",
    ),
    "a returned stack": (
        f"{NEW}; return %a : M",
        "%a = memref.alloca() : M; return %a : M",
        "refuted",
    ),
    "one buffer returned twice": (
        f"{NEW}; %b = memref.alloc() : M; return %a, %b : M, M",
        f"{NEW}; return %a, %a : M, M",
        "refuted",
    ),
    "an atomic": (
        f"%v = memref.atomic_rmw maxu %x, %m[%i] : (i32, M) -> i32; {RETURN}",
        "%v = memref.generic_atomic_rmw %m[%i] : M {; ^bb0(%old: i32):;"
        f"%new = arith.maxui %old, %x : i32; memref.atomic_yield %new : i32; }}; {RETURN}",
        "proved",
    ),
    "always out of bounds": ("memref.store %x, %m[%c4] : M", "", "vacuous"),
}


@pytest.mark.parametrize("name", CASES)
def test_a_small_buffer(name):
    *pair, expected = CASES[name]
    assert verdict(M4, *pair, GLOBALS) == expected


COPY, PUT = "memref.copy %m, %n : M to M", "memref.store %x, %n[%i, %j] : M"
DYNAMIC = {
    "a copy": (COPY, COPY, "proved"),
    "a lost copy": (COPY, "", "refuted"),
    "a copy that only the target has": ("", COPY, "refuted"),
    "a copy the other way": (COPY, "memref.copy %n, %m : M to M", "refuted"),
    "a store after a copy": (f"{COPY}; {PUT}", f"{PUT}; {COPY}", "refuted"),
    "swapped indices": (PUT, "memref.store %x, %n[%j, %i] : M", "refuted"),
    "another size": (
        "%v = memref.dim %m, %c0 : M; return %v : index",
        "%v = memref.dim %m, %c1 : M; return %v : index",
        "refuted",
    ),
}


@pytest.mark.parametrize("name", DYNAMIC)
def test_buffers_of_any_size(name):
    *pair, expected = DYNAMIC[name]
    assert verdict(ROWS, *pair) == expected


@pytest.mark.parametrize("size", ["?", "1000000000"])
def test_a_large_copy_is_read_back(size):
    arguments = f"%m: memref<{size}xi32>, %n: memref<{size}xi32>, %i: index"
    source = f"{COPY}; %v = memref.load %n[%i] : M; {RETURN}"
    assert verdict(arguments, source, f"{COPY}; {LOAD}; {RETURN}") == "proved"
    assert verdict(arguments, source, f"%v = memref.load %n[%i] : M; {COPY}; {RETURN}") == "refuted"


def test_a_large_strided_copy_leaves_the_gaps():
    arguments, every_other = (
        "%m: memref<2000xi32>, %n: memref<1000xi32>",
        "memref<1000xi32, strided<[2]>>",
    )
    copy = f"%s = memref.subview %m[0] [1000] [2] : M to {every_other};"
    copy += f"memref.copy %n, %s : memref<1000xi32> to {every_other}"
    for place, expected in (("%c701", "proved"), ("%c700", "refuted")):
        load = f"%v = memref.load %m[{place}] : M"
        assert (
            verdict(arguments, f"{copy}; {load}; {RETURN}", f"{load}; {copy}; {RETURN}") == expected
        )


def test_arguments_are_one_buffer_only_without_the_assumption():
    arguments, other = f"%m: {T4}, %n: {T4}, %i: index, %x: i32", "%v = memref.load %n[%i] : M"
    pair = f"{STORE}; {other}; {RETURN}", f"{other}; {STORE}; {RETURN}"
    assert verdict(arguments, *pair) == "proved distinct-buffers"
    found = outcome(arguments, *pair, assumptions=EVERY - {"distinct-buffers"})
    assert [each["buffer"] for each in found.witness["inputs"][:2]] == ["%m", "%m"]


def test_elements_of_a_dynamic_layout_are_apart():
    arguments = "%m: memref<2x2xi32, strided<[?, ?], offset: ?>>, %x: i32"
    first, second = "memref.store %x, %m[%c0, %c1] : M", "memref.store %k1, %m[%c1, %c0] : M"
    assert verdict(arguments, f"{first}; {second}", f"{second}; {first}") == "proved"
    assert verdict(arguments, f"{first}; {second}", second) == "refuted"


@pytest.mark.parametrize(
    ("layout", "expected"), [("[2, 1]", "proved"), ("[0, 1]", "refuted"), ("[0, ?]", "refuted")]
)
def test_only_a_type_can_make_elements_overlap(layout, expected):
    arguments = f"%m: memref<?x?xi32, strided<{layout}>>, %i: index, %x: i32"
    first, second = "memref.store %x, %m[%c0, %i] : M", "memref.store %k1, %m[%c1, %c0] : M"
    assert verdict(arguments, f"{first}; {second}", f"{second}; {first}") == expected


def test_a_reallocated_argument_may_stay():
    arguments = "%m: memref<2xi32>"
    assert verdict(arguments, "%n = memref.realloc %m : M to memref<4xi32>", "") == "proved"
    assert verdict(arguments, "", "%n = memref.realloc %m : M to memref<4xi32>") == "refuted"


def test_metadata_that_no_index_holds_is_poison():
    arguments, part = "%m: memref<8x8xi32>, %i: index", "memref<8xi32, strided<[1], offset: ?>>"
    source = f"%s = memref.subview %m[%i, 0] [1, 8] [1, 1] : M to {part};"
    source += f"%b, %o, %n, %t = memref.extract_strided_metadata %s : {part}"
    source += " -> memref<i32>, index, index, index; return %o : index"
    target = "%o = arith.muli %i, %c{} overflow<nsw> : index; return %o : index"
    assert verdict(arguments, source, target.format(8)) == "proved"
    assert verdict(arguments, source, target.format(4)) == "refuted"


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("ShiftLeftLogical %k255", "ShiftLeftLogical %k127"),
        ("ShiftLeftLogical %k255", "ShiftLeftLogical %k511"),
        ("%x, %k255", "%x, %k511"),
        ("IMul %r, %k8", "IMul %r, %k4"),
        ("IMul %r, %k8", "IMul %r, %k16"),
    ],
)
def test_a_packed_store_keeps_to_its_field(old, new):
    arguments = f"%m: memref<?xi8>, %i: index, %x: i32 => %m: {WORDS}, %i: i32, %x: i32"
    store = "%b = arith.trunci %x : i32 to i8; memref.store %b, %m[%i] : M"
    assert verdict(arguments, store, packed("%x").replace(old, new)) == "refuted"


def test_an_atomic_on_a_field_gives_the_whole_word():
    arguments = f"%m: {WORDS}, %i: i32, %x: i32"
    load = '%old = spirv.Load "StorageBuffer" %p : i32; %0 ='
    source = packed("%x").replace("%0 =", load) + "; return %old : i32"
    assert verdict(arguments, source, packed("%x") + "; return %0 : i32") == "proved"


def test_nans_in_memory_are_equal_and_zeros_are_not():
    arguments, store = "%m: memref<f32>", "%x = arith.constant {} : f32; memref.store %x, %m[] : M"
    assert verdict(arguments, store.format("0x7FC00000"), store.format("0xFFC00001")) == "proved"
    assert verdict(arguments, store.format("0.0"), store.format("-0.0")) == "refuted"


def test_only_local_memory_is_vacuous():
    body = f"%a = memref.alloc() : {T4}; memref.store %x, %a[%c0] : {T4}"
    assert verdict("%x: i32", body, body) == "vacuous"


WORDS = "!spirv.ptr<!spirv.struct<(!spirv.rtarray<i32, stride=4> [0])>, StorageBuffer>"
WORD = "!spirv.ptr<i32, StorageBuffer>"


def packed(value):
    """Stores the low byte of a value at `%i`."""
    return (
        "%w = spirv.SDiv %i, %k4 : i32; %r = spirv.UMod %i, %k4 : i32;"
        "%s = spirv.IMul %r, %k8 : i32;"
        "%mask = spirv.ShiftLeftLogical %k255, %s : i32, i32; %keep = spirv.Not %mask : i32;"
        f"%low = spirv.BitwiseAnd {value}, %k255 : i32;"
        "%new = spirv.ShiftLeftLogical %low, %s : i32, i32;"
        f"%p = spirv.AccessChain %m[%k0, %w] : M, i32, i32 -> {WORD};"
        f"%0 = spirv.AtomicAnd <Device> <None> %p, %keep : {WORD};"
        f"%1 = spirv.AtomicOr <Device> <None> %p, %new : {WORD}"
    )


def test_poison_that_is_packed_spoils_only_its_own_byte():
    arguments = (
        f"%m: memref<?xi8>, %i: index, %x: i32, %n: i32 => %m: {WORDS}, %i: i32, %x: i32, %n: i32"
    )
    shift = "%y = arith.shli %x, %n : i32"
    store = "%b = arith.trunci %y : i32 to i8; memref.store %b, %m[%i] : M"
    assert verdict(arguments, f"{shift}; {store}", f"{shift}; {packed('%y')}") == "proved"
    defined = "%t = arith.andi %n, %k31 : i32; %y = arith.shli %x, %t : i32"
    assert verdict(arguments, f"{defined}; {store}", f"{shift}; {packed('%y')}") == "refuted"


@pytest.mark.parametrize(("word", "expected"), [(1, "proved"), (2, "refuted")])
def test_the_last_word_is_padded(word, expected):
    target = f"%p = spirv.AccessChain %m[%k0, %k{word}] : M, i32, i32 -> {WORD};"
    target += '%v = spirv.Load "StorageBuffer" %p : i32'
    assert verdict(f"%m: memref<5xi8> => %m: {WORDS}", "", target) == expected


def test_padding_is_arbitrary_and_not_observed():
    arguments = f"%m: memref<5xi1> => %m: {WORDS}"
    assert verdict(arguments, "", f"%i = arith.constant 6 : i32; {packed('%k9')}") == "proved"
    target = f"%p = spirv.AccessChain %m[%k0, %k1] : M, i32, i32 -> {WORD};"
    target += f'%w = spirv.Load "StorageBuffer" %p : i32; %v = arith.shrui %w, %k25 : i32; {RETURN}'
    assert verdict(arguments, "return %k0 : i32", target) == "refuted"


def test_a_wild_read_that_is_not_reached_leaves_a_boolean_0_or_1():
    from_afar = "scf.if %b {; %w = memref.load %m[%i] : M;"
    from_afar += "memref.store %w, %m[%c1] : M; };"
    again = "%v = memref.load %m[%c0] : M; memref.store %v, %m[%c0] : M"
    arguments = "%m: memref<3xi1>, %i: index, %b: i1"
    assert verdict(arguments, from_afar, from_afar + again) == "proved"


def test_rows_fit_a_32_bit_index_only_by_assumption():
    arguments = f"%m: memref<?x4xi32>, %i: index, %x: i32 => %m: {WORDS}, %i: i32, %x: i32"
    target = "%e = spirv.IMul %i, %k4 : i32;"
    target += f"%p = spirv.AccessChain %m[%k0, %e] : M, i32, i32 -> {WORD};"
    pair = "memref.store %x, %m[%i, %c0] : M", target + 'spirv.Store "StorageBuffer" %p, %x : i32'
    assert verdict(arguments, *pair) == "proved index-fits"
    assert verdict(arguments, *pair, assumptions=frozenset()) == "refuted"


def test_a_witness_indexes_cells_by_the_layout():
    arguments = "%m: memref<2xi32, strided<[-2], offset: 3>>"
    [buffer] = outcome(arguments, "memref.store %k1, %m[%c1] : M", "").witness["buffers"]
    assert [cell.get("index") for cell in buffer["cells"]] == [None, [1], None, [0]]


def test_a_witness_has_the_buffer_before_and_after():
    witness = outcome(M4, STORE, "memref.store %x, %m[%c0] : M").witness
    [buffer], position = witness["buffers"], witness["position"]
    i, x = (each["lanes"][0] for each in witness["inputs"][1:])
    before = [cell["before"] for cell in buffer["cells"]]
    for side, place in (("source", int(i["value"])), ("target", 0)):
        after = [cell[side] for cell in buffer["cells"]]
        assert after == [x if n == place else old for n, old in enumerate(before)]
    wrong = buffer["cells"][position]
    assert (witness["expected"], witness["actual"]) == (wrong["source"], wrong["target"])
    assert list(witness["stores"]) == ["target" if position == 0 else "source"]
    assert witness["summary"].startswith(f"%m[{position}] ends as")
