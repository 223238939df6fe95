"""Regions, blocks and symbols, on a dialect of their own."""

import pytest

from verify.dialects.table import standard_table
from verify.ir.cutting import cut_out
from verify.ir.errors import require
from verify.ir.text.attr_kinds import Segments, SymbolName, SymbolRef
from verify.ir.text.custom import Custom, words
from verify.ir.text.printer import print_module
from verify.ir.text.reader import read
from verify.ir.text.syntax import ANY_COUNT, Form, OpTable
from verify.ir.traits import TERMINATOR, YIELDS
from verify.semantics.definition import Dialect
from verify.semantics.unmodelled import unmodelled


def read_loop(p):
    p.group(p.values())
    p.expect("with")
    names, values = p.assignments()
    p.group(values)
    p.results = p.arrow_types()
    p.region([(name, value.type) for name, value in zip(names, values, strict=True)], "t.yield")
    p.dictionary()


def write_loop(w, op):
    [body], (bounds, carried) = op.regions, op.groups
    head = words(w(bounds), "with", w.assignments(body.entry.arguments, carried))
    return words(head, w.arrow(op.results), w.region(body, arguments=False), w.dictionary())


def anything(op):
    pass


def has_body(op):
    require(op.regions[0].entry, "")


def is_named_g(op, definition):
    require(definition.symbol == "g", "names another")


IN_REGION = {"regions": 1, "ends_with": ("t.yield",)}
GROUPS = (Segments(count=2),)
FORMS = {
    "t.loop": Form(
        Custom(read_loop, write_loop), has_body, ANY_COUNT, ANY_COUNT, GROUPS, **IN_REGION
    ),
    "t.scope": Form("$B", anything, 0, 0, cfg=True, **IN_REGION),
    "t.yield": Form("", anything, 0, 0, traits=YIELDS),
    "t.br": Form("$^", anything, 0, 0, traits=TERMINATOR, successors=1),
    "t.if": Form("$0, $^, $^", anything, 1, 0, traits=TERMINATOR, successors=2),
    "t.global": Form("$sym_name", anything, 0, 0, (SymbolName(),)),
    "t.get": Form("$name : $R", anything, 0, 1, (SymbolRef("name"),), linking=is_named_g),
    "t.entry": Form("$fn", anything, 0, 0, (SymbolRef("fn"),)),
}
dialect = Dialect()
for name, form in FORMS.items():
    dialect.op(name, form)(anything)
TABLE = OpTable.of([*standard_table().ops.values(), *dialect.ops])

TEXT = """t.global @g
func.func @f(%c: i1, %a: i32) -> i32 {
  t.br ^bb2(%a : i32)
^bb1:
  t.loop %c with (%x = %late) {
    %same = arith.addi %x, %late : i32
    t.yield
  }
  t.if %c, ^bb2(%late : i32), ^bb3
^bb2(%b: i32):
  %late = t.get @g : i32
  t.br ^bb1
^bb3:
  t.scope {
    t.br ^bb1
  ^bb1:
    t.yield
  }
  return %b : i32
}
t.entry @f
"""


def first(text):
    return next(read(text, TABLE).functions())


@pytest.mark.parametrize("version", [15, 16, 22])
@pytest.mark.parametrize("generic", [False, True])
def test_either_syntax_gives_the_text_back(version, generic):
    printed = print_module(read(TEXT, TABLE), TABLE, version, generic=generic)
    assert print_module(read(printed, TABLE), TABLE) == TEXT


def test_a_terminator_may_be_implied_and_siblings_may_share_names():
    loop = "t.loop with (%x = %a) { %y = arith.addi %x, %x : i32 }\n"
    function = first(f"func.func @f(%a: i32) {{\n{loop}{loop}return\n}}").function
    assert [op.name for op in function.walk()][:6] == ["t.loop", "arith.addi", "t.yield"] * 2


@pytest.mark.parametrize(
    ("old", "new", "error"),
    [
        ("^bb2(%a : i32)", "^bb9", "3:8: a branch to the undefined block '^bb9'"),
        ("^bb2(%a : i32)", "^bb2(%c : i1)", "3:3: '%c' has type i1, not i32"),
        ("^bb2(%a : i32)", "^bb2", "3:3: 0 operands, 1 types"),
        ("^bb2(%a : i32)", "^bb1", "5:3: '%late' is not defined on every path"),
        ("%late = ", "%other = ", "5:24: use of undefined value '%late'"),
        ("return %b", "return %same", "19:10: use of undefined value '%same'"),
        ("%same =", "%a =", "6:5: redefinition of '%a'"),
        ("^bb3:", "^bb1:", "redefinition of the block '^bb1'"),
        ("    t.br ^bb1", "    t.br ^bb3", "15:10: a branch to the undefined block '^bb3'"),
        ("  ^bb1:\n    t.yield", "  ^bb1:\n", "14:3: 't.scope' needs t.yield at the end"),
        (
            "  ^bb1:\n    t.yield",
            "  ^bb1:\n return",
            "'t.scope' cannot end a block with func.return",
        ),
        ("return %b : i32", "t.yield", "19:3: @f cannot end with t.yield"),
        ("return %b : i32", "return %c : i1", "19:3: @f returns (i1)"),
        ("get @g", "get @h", "@f refers to @h, which is not in its module"),
        ("@g", "@h", "@f has a t.get that names another"),
    ],
)
def test_a_fault_is_located(old, new, error):
    assert error in str(first(TEXT.replace(old, new)).function.error)


@pytest.mark.parametrize(
    "statement",
    [
        '"x.outer"() ({ ^bb0(%v: i32): "x.inner"(%v) : (i32) -> () }) : () -> ()',
        "x.outer {x.flag} {\n %v = x.inner %a {x.key = 1}\n t.yield // x.comment\n}",
    ],
)
def test_unknown_ops_are_named_inside_regions_too(statement):
    placed = first(f"func.func @f(%a: i32) {{\n{statement}\nreturn\n}}")
    assert unmodelled(placed) == ["x.outer", "x.inner"]
    assert statement in print_module(placed.modules[0], TABLE)


def test_a_global_without_a_model_is_named():
    assert unmodelled(first(TEXT.replace("t.global", "x.global"))) == ["x.global"]


CUSTOM = """#t = #x.target<"a">
x.outer private @o {
  x.variant @v target(#t) attributes {size = 4} {
    x.export @f ordinal(0) count(%d: index) { x.return %d }
    x.export @other
    module { t.global @unused\n func.func private @other()\n TEXT }
  }
}"""
GENERIC = """"x.outer"() <{sym_name = "o"}> ({
  "x.variant"() <{sym_name = "v", target = #x.target<"a">}> ({
    "x.export"() {sym_name = "f"} : () -> ()
    module { t.global @unused\n func.func private @other()\n TEXT }
    "x.end"() : () -> ()
  }) {size = 4} : () -> ()
}) : () -> ()"""


@pytest.mark.parametrize("text", [CUSTOM, GENERIC])
def test_a_function_is_cut_out_of_unknown_ops_with_what_names_it(text):
    _, placed = read(text.replace("TEXT", TEXT), TABLE).functions()
    printed = print_module(cut_out(placed, placed.function).modules[0], TABLE)
    again = first(printed)
    assert [module.name for module in again.modules] == ["", "o", "v", ""]
    attributes = again.modules[2].attributes
    assert (str(attributes["target"]), attributes["size"].signed) == ('#x.target<"a">', 4)
    assert again.symbol("g").name == "t.global"
    assert [op.name for op in again.declarations()] == ["t.entry"]
    assert printed.count("x.export") == 1
    assert ("x.end" in printed) == ("x.end" in text)
    assert "other" not in printed
    assert "unused" not in printed
