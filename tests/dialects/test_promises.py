"""What an op or a decoration promises, in the words of its specification."""

import pytest
from support.buffer_pairs import outcome
from support.helpers import decide

WORD = "!spirv.ptr<i32, StorageBuffer>"
LOAD = '%x = spirv.Load "StorageBuffer" %p : i32'
STORE = 'spirv.Store "StorageBuffer" %p, %a : i32'
CLEAR = f"%x = spirv.AtomicAnd <Device> <None> %p, %low : {WORD}"


def shader(body, member="", variable=""):
    type = f"!spirv.ptr<!spirv.struct<(i32 [0{member}])>, StorageBuffer>"
    return f"""spirv.module Logical GLSL450 {{
      spirv.GlobalVariable @g bind(0, 0) {variable} : {type}
      spirv.func @f(%a: i32) -> i32 "None" {{
        %g = spirv.mlir.addressof @g : {type}
        %zero = spirv.Constant 0 : i32
        %low = spirv.Constant -256 : i32
        %p = spirv.AccessChain %g[%zero] : {type}, i32 -> {WORD}
        {body.replace("GLOBAL", type)}
        spirv.ReturnValue %a : i32
      }}
    }}"""


@pytest.mark.parametrize(
    ("decoration", "allowed", "forbidden"),
    [
        ({"variable": "{non_readable}"}, STORE, LOAD),
        ({"variable": "{non_readable}"}, STORE, CLEAR),
        ({"variable": "{non_writable}"}, LOAD, STORE),
        ({"member": ", NonReadable"}, STORE, LOAD),
        ({"member": ", NonWritable"}, LOAD, STORE),
    ],
)
def test_a_decoration_forbids_one_kind_of_access(decoration, allowed, forbidden):
    assert decide(shader(allowed), shader(allowed, **decoration)).verdict == "proved"
    found = decide(shader(forbidden), shader(forbidden, **decoration))
    assert found.verdict == "refuted"
    assert "-only memory" in found.reason


def test_a_variable_may_start_with_the_address_of_a_global():
    held = f"""%v = spirv.Variable init(%g) : !spirv.ptr<GLOBAL, Function>
      %h = spirv.Load "Function" %v : GLOBAL
      %q = spirv.AccessChain %h[%zero] : GLOBAL, i32 -> {WORD}
      {STORE.replace("%p", "%q")}"""
    assert decide(shader(STORE), shader(held)).verdict == "proved"


@pytest.mark.parametrize(("expected", "verdict"), [("%zero", "proved"), ("%low", "refuted")])
def test_a_compare_exchange_stores_poison_only_if_it_succeeds(expected, verdict):
    start = 'spirv.Store "StorageBuffer" %p, %low : i32'
    exchange = f"""{start}
      %bad = ub.poison : i32
      %x = spirv.AtomicCompareExchange <Device> <None> <None> %p, %bad, {expected} : {WORD}"""
    assert decide(shader(start), shader(exchange)).verdict == verdict


def test_a_switch_on_an_undefined_value_is_undefined():
    def switch(selector):
        return shader(f"""%u = spirv.Undef : i32
          spirv.Switch {selector} : i32, [default: ^end, 1: ^end]
          ^end:""")

    assert decide(shader(""), switch("%a")).verdict == "proved"
    assert decide(shader(""), switch("%u")).verdict == "refuted"


@pytest.mark.parametrize(
    "loop",
    [
        "scf.for %i = %c0 to %c2 step %c1 iter_args(%old = %m) -> M {; BODY; scf.yield %new : M; }",
        "affine.for %i = 0 to 2 iter_args(%old = %m) -> M {; BODY; affine.yield %new : M; }",
    ],
)
def test_an_alloca_in_a_loop_lasts_for_one_trip(loop):
    def body(allocation):
        trip = f"%new = memref.{allocation}() : M; memref.store %k1, %new[] : M"
        return f"%r = {loop.replace('BODY', trip)}; %x = memref.load %r[] : M; return %x : i32"

    found = outcome("%m: memref<i32>", body("alloc"), body("alloca"))
    assert found.verdict == "refuted"
    assert "freed memory" in found.reason


def test_the_outer_bound_counts_in_the_product_of_a_basis():
    source = f"%x:2 = affine.delinearize_index %c0 into (%n, {2**62}) : index, index"
    target = f"%x = arith.muli %n, %c{2**62} overflow<nsw> : index; return %x : index"
    wrapping = target.replace(" overflow<nsw>", "").replace("%x", "%y")
    assert outcome("%n: index", f"{source}; {wrapping}", target).verdict == "proved"


def test_a_region_of_a_tensor_sees_memory_as_it_was():
    load = "%v = memref.load %m[%i] : M"
    end = "memref.store %k1, %m[%c0] : M"
    source = f"""%t = tensor.generate {{; ^bb0(%i: index):; {load}; tensor.yield %v : i32
        }} : tensor<2xi32>; {end}; %x = tensor.extract %t[%c0] : tensor<2xi32>; return %x : i32"""
    target = f"{load.replace('%i', '%c0')}; {end}; return %v : i32"
    assert outcome("%m: memref<2xi32>", source, target).verdict == "proved"
