"""`scf`, `cf` and SPIR-V's control flow, against what each version of mlir-opt reads and prints."""

import subprocess

import pytest
from support.helpers import SPELLINGS, first_function, mlir_opt

from verify.dialects.table import standard_table
from verify.ir.errors import ReadError, Unspellable
from verify.ir.text.printer import print_module
from verify.ir.text.reader import read
from verify.semantics.unmodelled import unmodelled

TABLE = standard_table()
ARGUMENTS = "%c: i1, %n: index, %a: i32, %w: i64, %t: tensor<4xf32>"

FOR = "%r = scf.for %i = %n to %n step %n iter_args(%s = %a) -> i32 { scf.yield %s : i32 }"
IF = "%r = scf.if %c -> i32 { scf.yield %a : i32 } else { scf.yield %a : i32 }"
WHILE = """%r = scf.while (%v = %a) : (i32) -> i64 { scf.condition(%c) %w : i64 }
    do { ^bb0(%u: i64): scf.yield %a : i32 }"""
REDUCE = """%r:2 = scf.parallel (%i) = (%n) to (%n) step (%n) init (%a, %w) -> (i32, i64) {
    scf.reduce(%a, %w : i32, i64) { ^bb0(%x: i32, %y: i32): scf.reduce.return %x : i32 },
    { ^bb0(%x: i64, %y: i64): scf.reduce.return %y : i64 } }"""
SWITCH = """%r:2 = scf.index_switch %n -> i32, i64 case -2 { scf.yield %a, %w : i32, i64 }
    case 5 { scf.yield %a, %w : i32, i64 } default { scf.yield %a, %w : i32, i64 }"""
FORALL = """%r = scf.forall (%i, %j) in (%n, 2) shared_outs(%o = %t) -> tensor<4xf32> {
    scf.forall.in_parallel { tensor.parallel_insert_slice %t into %o[0] [4] [1]
    : tensor<4xf32> into tensor<4xf32> } } {mapping = [#gpu.thread<x>, #gpu.thread<y>]}"""
SELECTION = """spirv.mlir.selection control(Flatten) { spirv.BranchConditional %c [1, 2], ^a, ^b
    ^a: spirv.Unreachable ^b: spirv.mlir.merge }"""
LOOP = """spirv.mlir.loop control(Unroll) { spirv.Branch ^head(%a : i32)
    ^head(%i: i32): spirv.BranchConditional %c, ^next, ^out
    ^next: spirv.Branch ^head(%i : i32) ^out: spirv.mlir.merge }"""

SNIPPETS = [
    *((13, text) for text in (FOR, IF, WHILE, REDUCE, SELECTION, LOOP)),
    (13, "scf.for %i = %n to %n step %n { scf.if %c { } }"),
    (13, "scf.while : () -> () { scf.condition(%c) } do { scf.yield }"),
    (13, "scf.parallel (%i, %j) = (%n, %n) to (%n, %n) step (%n, %n) { }"),
    (13, "%r = scf.execute_region -> i32 { cf.br ^a(%a : i32) ^a(%x: i32): scf.yield %x : i32 }"),
    (
        13,
        'cf.assert %c, "a \\22message\\22" cf.cond_br %c, ^a(%a : i32), ^b ^a(%x: i32): return ^b:',
    ),
    (13, "cf.switch %a : i32, [default: ^b, -1: ^a(%a : i32), 3: ^b] ^a(%x: i32): return ^b:"),
    (14, "cf.switch %w : i64, [default: ^b] ^b:"),
    (16, "cf.switch %w : i64, [default: ^b, -2: ^b] ^b:"),
    (13, "spirv.mlir.loop {}"),
    (15, "scf.forall (%i) in (%n) { }"),
    (16, SWITCH),
    (17, FORALL),
    (17, "scf.forall (%i) = (1) to (%n) step (2) { }"),
    (17, "scf.for %i = %a to %a step %a : i32 { }"),
    (22, "scf.for unsigned %i = %a to %a step %a : i32 { }"),
    (22, "ub.unreachable ^b:"),
    (22, "scf.execute_region no_inline { scf.yield }"),
    (22, "cf.cond_br %c weights([1, 2]), ^b, ^b ^b:"),
    (22, "spirv.Switch %a : i32, [default: ^b, -1: ^a(%a : i32)] ^a(%x: i32): return ^b:"),
    (22, "%r = spirv.mlir.selection -> i32 { spirv.Branch ^a ^a: spirv.mlir.merge %a : i32 }"),
]


def function(body, name="f"):
    return f"func.func @{name}({ARGUMENTS}) {{\n{body}\nreturn\n}}\n"


def ops_of(module):
    assert not any(each.function.error or unmodelled(each) for each in module.functions())
    return [(op.name, op.attributes) for each in module.functions() for op in each.walk()]


@pytest.mark.parametrize("version", SPELLINGS)
def test_mlir_reads_what_is_printed_and_the_other_way(version):
    texts = [function(x, f"f{n}") for n, (since, x) in enumerate(SNIPPETS) if since <= version]
    module = read("".join(texts), TABLE)

    def through_mlir(*flags, generic=False):
        text = print_module(module, TABLE, version, generic=generic)
        command = [mlir_opt(version), *flags]
        done = subprocess.run(command, input=text, capture_output=True, text=True)
        assert not done.stderr
        return ops_of(read(done.stdout, TABLE))

    assert through_mlir() == ops_of(module)
    if version >= 19:
        assert through_mlir(generic=True) == ops_of(module)
        assert through_mlir("--mlir-print-op-generic") == ops_of(module)
        assert through_mlir("--mlir-print-debuginfo") == ops_of(module)


@pytest.mark.parametrize("body", [text for since, text in SNIPPETS if since > 16])
def test_an_older_version_cannot_be_told_what_it_lacks(body):
    with pytest.raises(Unspellable):
        print_module(read(function(body), TABLE), TABLE, 16)


@pytest.mark.parametrize(
    ("text", "old", "new", "cause"),
    [
        (FOR, "yield %s : i32", "yield %w : i64", "yields (i64), but needs (i32)"),
        (FOR, "step %n", "step %a", "has the bounds"),
        (FOR, "%s = %a", "%s = %w", "starts with (i64)"),
        (FOR, "scf.yield %s : i32", "return", "cannot end a block with func.return"),
        (IF, " else { scf.yield %a : i32 }", "", "no else"),
        (IF, "if %c", "if %a", "has the condition (i32)"),
        (WHILE, "scf.condition(%c)", "scf.yield", "needs scf.condition"),
        (WHILE, "%u: i64", "%u: i32", "takes (i32), but needs (i64)"),
        (REDUCE, "return %y : i64", "return %a : i32", "yields (i32), but needs (i64)"),
        (REDUCE, "step (%n)", "step (%n, %n)", "has the bounds"),
        (SWITCH, "case 5", "case -2", "has a case twice"),
        (FORALL, "into %o", "into %t", "into what is not shared"),
        (FORALL, "(%n, 2)", "(%n)", "three bounds"),
        (SELECTION, "spirv.Unreachable", "spirv.mlir.merge", "before its last block"),
        (SELECTION, "Flatten", "Flat", "has no selection_control 'Flat'"),
        (LOOP, "spirv.Branch ^head(%i : i32)", "spirv.Branch ^out", "needs a branch to its header"),
    ],
)
def test_an_ill_typed_op_is_an_error(text, old, new, cause):
    assert old in text
    with pytest.raises(ReadError) as raised:
        first_function(function(text.replace(old, new)))
    assert cause in str(raised.value)
