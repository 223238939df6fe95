"""The reader: literals, errors and their places, and recovery."""

import re
import subprocess

import pytest
from support.helpers import first_function, mlir_opt

from verify.dialects.table import standard_table
from verify.ir.errors import ReadError, Source
from verify.ir.text.reader import read

GOOD = """\
func.func @NAME(%a: i32) -> i32 {
  %0 = arith.addi %a, %a : i32
  return %0 : i32
}
"""
GENERIC = """\
"func.func"() ({
^bb0(%a: i32):
  %0 = "arith.addi"(%a, %a) : (i32, i32) -> i32
  "func.return"(%0) : (i32) -> ()
}) {function_type = (i32) -> i32, sym_name = "NAME"} : () -> ()
"""


def functions(text):
    return [p.function for p in read(Source(text, "x.mlir"), standard_table()).functions()]


def returning(literal):
    type = literal.rpartition(" : ")[2]
    return f"func.func @f() -> {type} {{\n%0 = arith.constant {literal}\nreturn %0 : {type}\n}}\n"


def lanes(text):
    return first_function(text).function.body.entry.ops[0]["value"].all_lanes()


LITERALS = {
    "-128 : i8": (0x80,),
    "0xFF : i8": (0xFF,),
    "-0x10 : index": (2**64 - 16,),
    "-0.0 : f16": (0x8000,),
    "1.0e+40 : f32": (0x7F800000,),
    "1.00390625 : bf16": (0x3F80,),
    "0x7FA00001 : f32": (0x7FA00001,),
    "dense<[[1, 2], [3, -1]]> : vector<2x2xi4>": (1, 2, 3, 15),
    'dense<"0x0100FFFF"> : vector<2xi16>': (1, 0xFFFF),
    'dense<"0x3412"> : vector<3xi16>': (0x1234,) * 3,
    'dense<"0x010203040506"> : vector<2xi24>': (0x030201, 0x060504),
    'dense<"0x05"> : vector<4xi1>': (1, 0, 1, 0),
    'dense<"0xFF"> : vector<9xi1>': (1,) * 9,
    'dense<"0x0200000000000000"> : vector<1xindex>': (2,),
    "dense<(1.0, -2.0)> : tensor<2xcomplex<f16>>": (0x3C00, 0xC000) * 2,
    'dense<"0x0100"> : tensor<2xcomplex<i1>>': (1, 0) * 2,
    "dense<> : tensor<0xi8>": (),
}


@pytest.mark.parametrize("literal", LITERALS)
def test_a_literal_has_these_bits(literal):
    assert lanes(returning(literal)) == LITERALS[literal]


def test_the_compiler_reads_the_literals_alike():
    text = "// -----\n".join(map(returning, LITERALS))
    command = [mlir_opt(), "--split-input-file"]
    output = subprocess.run(command, input=text, text=True, capture_output=True, check=True).stdout
    assert [lanes(chunk) for chunk in output.split("// -----")] == list(LITERALS.values())


@pytest.mark.parametrize(
    "literal",
    [
        "256 : i8",
        "-129 : i8",
        "1 : f32",
        "1.0 : i32",
        "0x1FFFF : f16",
        "9223372036854775808 : index",
        "dense<-1> : tensor<2xui8>",
        "dense<[1, 2]> : vector<3xi8>",
        "dense<[[1], 2]> : vector<2x1xi8>",
        'dense<["1", "2"]> : vector<2xi8>',
        'dense<"0x010"> : vector<2xi8>',
        'dense<"0x010203"> : vector<2xi8>',
        'dense<"0x00"> : tensor<2xcomplex<i1>>',
        "dense<1> : tensor<?xi8>",
    ],
)
def test_a_bad_literal_is_an_error(literal):
    [function] = functions(returning(literal))
    assert str(function.error).startswith("x.mlir:2:")


@pytest.mark.parametrize("wrap", ["{}", "module {{ {}}}"])
@pytest.mark.parametrize(
    ("text", "old", "new", "error"),
    [
        (GOOD, "%a, %a", "%a, %b", "6:23: use of undefined value '%b'"),
        (GOOD, "%a, %a", "%a %a", "6:22: expected ','"),
        (GOOD, "%0 = ", "%a = ", "6:3: redefinition of '%a'"),
        (GOOD, "addi", "addf", "6:8: 'arith.addf' does not take the type i32"),
        (GOOD, "%a: i32", "%a: int", "5:18: unknown type 'int'"),
        (GOOD, "%a: i32", "%a: !t", "5:18: undefined alias '!t'"),
        (GOOD, "%a: i32)", "%a: i32 {x}", "5:26: expected ')'"),
        (GOOD, "-> i32", "-> i64", "7:3: @b returns (i32), but its signature says (i64)"),
        (GOOD, "  return %0 : i32\n", "", "6:3: @b must end with a return"),
        (GOOD, "}\n", "", "8:1: expected '}' after the return"),
        (GOOD, "%a : i32", '%a {x = "} : i32', "6:31: expected a string"),
        (GOOD, "i32 {", "i32 {\n^bb0(%x: f32):", "6:1: the block's arguments differ"),
        (GENERIC, "%a, %a", "%a, %b", "7:25: use of undefined value '%b'"),
        (GENERIC, "(i32, i32)", "(i32, i8)", "7:31: '%a' has type i32, not i8"),
    ],
)
def test_a_bad_function_costs_only_itself(wrap, text, old, new, error):
    bad = text.replace("NAME", "b").replace(old, new)
    first, last = (GOOD.replace("NAME", name) for name in "ac")
    a, b, c = functions(wrap.format(first + bad + last))
    assert (a.error, b.name, c.error, c.name) == (None, "b", None, "c")
    assert str(b.error).startswith(f"x.mlir:{error}")


def test_a_file_that_is_cut_short_keeps_its_whole_functions():
    whole, cut = functions("module {\n" + GOOD + GOOD.replace("NAME", "b")[:48])
    assert (whole.error, cut.error.cause) == (None, "expected an operand, found the end")


def test_a_bare_constant_of_a_function_has_no_model():
    text = GOOD.replace("  return", "  %g = constant @NAME : (i32) -> i32\n  return")
    names = [op.unmodelled for op in first_function(text).function.walk()]
    assert names == ["", "func.constant", ""]


def test_a_call_is_checked_against_its_callee():
    call = GOOD.replace("arith.addi %a, %a : i32", "call @g(%a) : (i32) -> i32")
    assert "not in its module" in str(functions(call)[0].error)
    assert "differ" in str(functions(call + "func.func private @g(i8) -> i32")[0].error)


@pytest.mark.parametrize(
    "text", ["}", "module {", "!a = i8\n!a = i16", "#a = #a", "hello", "{-# {"]
)
def test_a_fault_outside_functions_is_raised(text):
    with pytest.raises(ReadError, match=r"^x\.mlir:\d+:\d+: "):
        functions(text)


def test_a_carriage_return_ends_a_comment():
    assert len(functions(GOOD.replace("{\n", "{ // note\r"))[0].body.entry.ops) == 2


def test_names_that_are_not_utf_8_stay_apart():
    a, b = functions(GOOD.replace("NAME", '"\\FE"') + GOOD.replace("NAME", '"\\FF"'))
    assert (a.error, b.error) == (None, None)


def test_a_line_far_into_a_file_is_counted_right():
    [function] = functions("// padding\n" * 2000 + GOOD.replace("%a, %a", "%a, %b"))
    assert str(function.error).startswith("x.mlir:2002:23: ")


def body(lines, before=""):
    text = f"{before}\nfunc.func @f(%a: i32, %b: i32, %v: vector<2xi32>, %x: f32) {{\n{lines}\n}}"
    return first_function(text).function.body.entry.ops


def test_a_repeated_line_has_its_own_values():
    line = "%{} = spirv.VectorInsertDynamic %{}, %v[%{}] : vector<2xi32>, i32\n"
    uses = [("a", "a"), ("a", "b"), ("b", "a"), ("b", "b")]
    ops = body("".join(line.format(n, *use) for n, use in enumerate(uses)) + "return")
    assert [tuple(x.name for x in op.operands) for op in ops[:-1]] == [("v", *use) for use in uses]


@pytest.mark.parametrize(
    ("second", "error"),
    [
        ("%1 = arith.addi %a, %x : i32", "needs one type"),
        ("%1 = arith.addi %a, %z : i32", "undefined value"),
        ("%0 = arith.addi %a, %b : i32", "redefinition"),
        ("%1 = arith.addi %a, %b : i32\n, i32", "the end of the op"),
    ],
)
def test_a_repeated_line_is_checked_again(second, error):
    with pytest.raises(ReadError, match=re.escape(error)):
        body(f"%0 = arith.addi %a, %b : i32\n{second}\nreturn")


def test_an_alias_does_not_outlive_its_file():
    for number in (1, 2):
        ops = body("%0 = arith.constant #c\nreturn", f"#c = {number} : i8")
        assert ops[0]["value"].lanes == (number,)


@pytest.mark.parametrize(
    ("statement", "error"),
    [
        ('"tensor.splat"(%a) : (f32) -> ()', "2:1: 'tensor.splat' cannot have 0 results"),
        ("%r = vector.reduction <=>, %v : vector<2xf32> into f32", "2:6: 'vector.reduction' "),
        ("%r = arith.negf %a {spirv.target_env = 1} : f32", "2:21: 'spirv.target_env' must be"),
    ],
)
def test_an_odd_op_is_located(statement, error):
    [function] = functions(f"func.func @f(%a: f32, %v: vector<2xf32>) {{\n{statement}\nreturn\n}}")
    assert str(function.error).startswith(f"x.mlir:{error}")


@pytest.mark.parametrize(
    "value",
    ["#spirv.vce<v1.3, [Shader], []>", '"shader"', "#spirv.target_env<>", "#spirv.target_env"],
)
def test_a_bad_environment_is_located(value):
    with pytest.raises(ReadError, match=r"x\.mlir:1:20: 'spirv\.target_env' must be"):
        functions(f"module attributes {{spirv.target_env = {value}}} {{}}")


def test_a_resource_is_read_from_its_own_file():
    def constant(type, blob):
        [function] = functions(f"""func.func @f() {{
          %0 = arith.constant dense_resource<w> : {type}
          return
        }}
        // w: "0x0100000000"
        {{-# dialect_resources: {{ builtin: {{ {blob} }} }} #-}}""")
        return function.error or next(function.walk())

    assert constant("tensor<2xi16>", 'w: "0x020000000100FFFF"')["value"].lanes == (1, 0xFFFF)
    assert constant("tensor<2xi16>", '"w": "0x0200000002000300"')["value"].lanes == (2, 3)
    assert constant("tensor<3xi1>", 'w: "0x01000000010001"')["value"].lanes == (1, 0, 1)
    assert constant("tensor<2xi16>", "").unmodelled == "the constant dense_resource"
    assert "does not have the size" in str(constant("tensor<2xi16>", 'w: "0x020000000100"'))
