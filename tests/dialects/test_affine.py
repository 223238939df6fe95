"""The `affine` dialect: its syntax against mlir-opt, and its meaning against real execution."""

import subprocess
from itertools import product
from random import Random

import pytest
from oracles.comparison import assert_agree
from support.helpers import decide, first_function, mlir_opt

import verify
from verify.dialects.table import standard_table
from verify.ir.text.printer import print_module
from verify.ir.text.reader import read
from verify.semantics.interpreter import interpret
from verify.semantics.lanes import Lane
from verify.semantics.machine import Machine
from verify.semantics.unmodelled import unmodelled
from verify.terms.term import TRUE, const

TABLE = standard_table()
LOWEST, HIGHEST = -(2**63), 2**63 - 1


def function(body, type="index"):
    return f"func.func @f(%a: index, %b: index) -> {type} {{\n{body}\nreturn %r : {type}\n}}"


def applying(results, op="apply"):
    return function(f"%r = affine.{op} affine_map<(d0)[s0] -> ({results})>(%a)[%b]")


def reducing(kind, type, cast):
    return function(
        f"""%r = affine.parallel (%i, %j) = (max(%a, -2), 0) to (min(symbol(%b), 3), 3)
             step (1, 2) reduce ("{kind}") -> {type} {{
          %k = affine.apply affine_map<(i, j) -> (i * 5 - j)>(%i, %j)
          %n = arith.index_cast %k : index to i16
          %v = arith.{cast} %n : i16 to {type}
          affine.yield %v : {type}
        }}""",
        type,
    )


def delinearizing(basis, result):
    return function(f"""%x:3 = affine.delinearize_index %a into ({basis}) : index, index, index
        %r = affine.apply affine_map<(d0) -> (d0)>(%x#{result})""")


FOR = function("""%r = affine.for %i = max affine_map<(d0) -> (d0, -3)>(%a)
    to min affine_map<()[s0] -> (s0 * 2, 9)>()[%b] step 2 iter_args(%s = %b) -> index {
      %t = arith.addi %s, %s : index
      %u = arith.addi %t, %i : index
      affine.yield %u : index
    }""")
IF = function("""%r = affine.if affine_set<(d0)[s0] : (d0 >= s0, d0 mod 2 == 0)>(%a)[%b] -> index {
      affine.yield %a : index
    } else {
      affine.yield %b : index
    }""")
MEMORY = function("""%m = memref.alloca() : memref<4x6xindex>
    affine.for %i = 0 to 4 {
      affine.for %j = 0 to 6 {
        %v = affine.apply affine_map<(i, j) -> (i * 10 + j)>(%i, %j)
        affine.store %v, %m[3 - %i, %j] : memref<4x6xindex>
      }
    }
    affine.prefetch %m[%a, 9], read, locality<3>, data : memref<4x6xindex>
    %w = affine.vector_load %m[%a mod 4, 3] : memref<4x6xindex>, vector<3xindex>
    affine.vector_store %w, %m[symbol(%b) mod 4, 0] : memref<4x6xindex>, vector<3xindex>
    %r = affine.load %m[(%a + symbol(%b)) mod 4, %a mod 6] : memref<4x6xindex>""")
OLD = [
    *(
        applying(f"(d0 * 3 - 1) {x} {y}")
        for x in ("floordiv", "ceildiv", "mod")
        for y in (4, 3, "s0")
    ),
    *(applying("d0, s0 - 1, 2", op) for op in ("min", "max")),
    *(FOR, IF, MEMORY),
    *(reducing(kind, "i32", "extsi") for kind in ("addi", "muli")),
    *(reducing(kind, "f32", "sitofp") for kind in ("addf", "mulf")),
]
NEW = [
    *(reducing(kind, "i32", "extsi") for kind in ("andi", "ori")),
    *(reducing(kind, "f32", "sitofp") for kind in ("maximumf", "minimumf")),
    *(delinearizing(basis, n) for basis in ("%b, 3", "2, 2, %b") for n in range(3)),
    function("%r = affine.linearize_index [%a, %b, %a] by (%b, 5) : index"),
    function("%r = affine.linearize_index disjoint [%a, %b] by (4, 3) : index"),
]


def model(placed, row):
    """The result's bits, or None where it is poison or undefined."""
    m = Machine(rival=Machine())
    m.op = next(placed.walk())
    [[lane]] = interpret(placed, [(Lane(const(x, 64)),) for x in row], m, TABLE).results
    undefined = any(event.condition is TRUE for event in m.record.undefined_behaviour)
    return None if undefined or lane.poison is TRUE else lane.bits.value


def test_the_meanings_agree_with_the_runner():
    assert_agree(map(first_function, OLD + NEW))


@pytest.mark.parametrize("version", [13, 16, 19, 22, 24])
def test_mlir_reads_what_is_printed_and_the_other_way(version):
    texts = OLD + NEW if version >= 22 else OLD
    module = read("\n".join(x.replace("@f", f"@f{n}") for n, x in enumerate(texts)), TABLE)

    def through_mlir(*flags, generic=False):
        text = print_module(module, TABLE, version, generic=generic)
        done = subprocess.run(
            [mlir_opt(version), *flags], input=text, capture_output=True, text=True
        )
        assert not done.stderr
        again = read(done.stdout, TABLE)
        assert not any(each.function.error or unmodelled(each) for each in again.functions())
        return [(op.name, op.attributes) for each in again.functions() for op in each.walk()]

    plain = through_mlir()
    assert through_mlir(generic=True) == plain
    if version >= 22:  # Generic syntax numbers the reductions, which older versions do otherwise.
        assert through_mlir("--mlir-print-op-generic") == plain


def test_division_is_exact_at_the_ends_of_the_range():
    random = Random(0)
    exact = {"floordiv": int.__floordiv__, "ceildiv": lambda a, b: -(-a // b), "mod": int.__mod__}
    for name, operation in exact.items():
        placed = first_function(applying(f"d0 {name} s0"))
        for a, b in product((LOWEST, HIGHEST, -random.getrandbits(63)), (1, 3, 8, 2**62, HIGHEST)):
            assert model(placed, (a, b)) == operation(a, b) % 2**64


@pytest.mark.parametrize(
    ("source", "target", "verdict"),
    [
        (applying("(d0 - s0) * 4"), applying("d0 * 4 - s0 * 4"), "proved"),
        (applying("d0"), applying("(d0 * 4) floordiv 4"), "proved"),
        (applying("d0"), applying("d0, d0 + 1", "min"), "proved"),
        (applying("(d0 * 4) floordiv 4"), function("%r = arith.ori %a, %a : index"), "proved"),
        (function("%r = arith.addi %a, %b : index"), applying("d0 + s0"), "refuted"),
        (applying("d0"), applying("d0 + (0 mod s0)"), "refuted"),
        (applying("d0 floordiv 0"), applying("d0"), "vacuous"),
        (applying("d0 floordiv 2"), applying("d0 ceildiv 2"), "refuted"),
    ],
)
def test_a_source_overflows_at_any_step_and_a_target_only_in_its_result(source, target, verdict):
    assert decide(source, target).verdict == verdict


@pytest.mark.parametrize(("bound", "verdict"), [("12", "proved"), ("11", "refuted")])
def test_a_pass_may_count_on_the_outer_bound_of_a_linearization(bound, verdict):
    source = function("""%x:3 = affine.delinearize_index %a into (4, 8) : index, index, index
        %r = affine.linearize_index [%x#0, %x#1] by (3, 4) : index""")
    target = function(f"%r, %x = affine.delinearize_index %a into ({bound}, 8) : index, index")
    assert decide(source, target).verdict == verdict


@pytest.mark.parametrize(
    ("text", "row"),
    [
        (delinearizing("2, 2, 2", 2), (8, 0)),
        (delinearizing("%b, 2", 0), (0, 0)),
        (delinearizing("%b, 4", 0), (0, 2**62)),
        (NEW[-1], (0, 3)),
        (NEW[-1], (4, 0)),
        (NEW[-2], (2**61, 1)),
    ],
)
def test_a_broken_promise_gives_no_value(text, row):
    assert model(first_function(text), row) is None


@pytest.mark.parametrize(
    ("text", "old", "new", "cause"),
    [
        (OLD[0], "(%a)[%b]", "(%a, %b)", "needs 1 dimensions and 1 symbols"),
        (applying("d0, s0"), "", "", "cannot take a map with 2 results"),
        (FOR, "max ", "", "needs 'max'"),
        (FOR, "step 2", "step 0", "needs a positive step"),
        (FOR, "affine.yield %u : index", "", "has a region that yields ()"),
        (IF, "else {\n      affine.yield %b : index\n    }", "", "a region without a block"),
        (MEMORY, "3 - %i, %j", "%i", "needs an index for each axis"),
        (MEMORY, "3 - %i", "%j * %i", "not affine"),
        (OLD[-1], "mulf", "muli", "cannot reduce f32 by 'muli'"),
        (delinearizing("3", 0), "", "", "needs a size for each inner coordinate"),
    ],
    ids=lambda text: text[-20:],
)
def test_an_ill_typed_op_is_an_error(text, old, new, cause):
    [result] = verify.check(text.replace(old, new)).results
    assert result["verdict"] == "error"
    assert cause in result["reason"]
