"""Spellings and typing rules of the spirv dialect, against the real compilers."""

import re
import subprocess
from functools import cache
from itertools import product

import pytest
from support.helpers import SPELLINGS, first_function, mlir_opt

from verify.dialects.spirv import atomics, chains, control, entry_points, globals, memory
from verify.dialects.spirv.forms import older_names
from verify.dialects.table import standard_table
from verify.ir.errors import IllTyped, ReadError, TypingError, Unspellable
from verify.ir.program import Value
from verify.ir.text.printer import print_module
from verify.ir.text.reader import read
from verify.ir.traits import TERMINATOR
from verify.ir.types import I8, ArrayType

ELSEWHERE = (
    control,
    atomics,
    chains,
    entry_points,
    globals,
    memory,
)  # Each has tests of its own.
OPS = [op for name, op in standard_table().ops.items() if name.startswith("spirv.")]
NAMES = {op.name for op in OPS} - {op.name for x in ELSEWHERE for op in x.dialect.ops}
ARRAY = "!spirv.array<3 x i32>"
NESTED = f"!spirv.array<2 x {ARRAY}>"
PAIR = "!spirv.struct<(i32, i32)>"
POINTER = f"!spirv.ptr<{NESTED}, Function>"
ARGUMENTS = {
    **{"b": "i1", "c": "i8", "i": "i32", "l": "i64", "f": "f32", "d": "f64", "n": "index"},
    **{"bs": "vector<4xi1>", "cs": "vector<4xi8>", "is": "vector<4xi32>", "fs": "vector<4xf32>"},
    **{"two": "vector<2xf32>", "one": "vector<1xf32>", "five": "vector<5xf32>"},
    **{"s": "si32", "u": "ui32", "array": ARRAY, "nested": NESTED, "pair": PAIR, "p": POINTER},
}

IRREGULAR = [
    "Constant true",
    "Constant -3 : si8",
    "Constant 200 : ui8",
    "Constant 0x7FC00001 : f32",
    "Constant dense<[1.0, 2.5]> : vector<2xf16>",
    f"Constant dense<[1, 2, 3, 4, 5, 6]> : tensor<6xi32> : {NESTED}",
    f"Constant [1 : i32, 2 : i32, 3 : i32] : {ARRAY}",
    "Constant [dense<1> : vector<2xi8>, dense<[2, 3]> : vector<2xi8>] "
    ": !spirv.array<2 x vector<2xi8>>",
    f"EXT.ConstantCompositeReplicate [7 : i32] : {NESTED}",
    "EXT.ConstantCompositeReplicate [dense<[1, 2]> : vector<2xi8>] "
    ": !spirv.array<3 x vector<2xi8>>",
    f"Undef : {PAIR}",
    "CompositeConstruct %f, %f : (f32, f32) -> vector<2xf32>",
    f"CompositeConstruct %i, %i : (i32, i32) -> {PAIR}",
    f"CompositeExtract %nested[1 : i32, 2 : i32] : {NESTED}",
    f"CompositeInsert %array, %nested[1 : i32] : {ARRAY} into {NESTED}",
    "VectorShuffle [5 : i32, -1 : i32] %fs, %two : vector<4xf32>, vector<2xf32> -> vector<2xf32>",
    "VectorExtractDynamic %fs[%l] : vector<4xf32>, i64",
    "VectorInsertDynamic %f, %fs[%c] : vector<4xf32>, i8",
    "VectorTimesScalar %fs, %f : (vector<4xf32>, f32) -> vector<4xf32>",
    "Dot %fs, %fs : vector<4xf32> -> f32",
    *(f"{sign}Dot %cs, %cs : vector<4xi8> -> i32" for sign in ("S", "SU", "U")),
    *(f"{sign}DotAccSat %cs, %cs, %l : vector<4xi8> -> i64" for sign in ("S", "SU", "U")),
    "SDot %i, %i, <PackedVectorFormat4x8Bit> : i32 -> i32",
    *(
        f"{name} %i, %i : {PAIR}"
        for name in ("IAddCarry", "ISubBorrow", "SMulExtended", "UMulExtended")
    ),
    "IAdd %i, %i {no_signed_wrap, no_unsigned_wrap} : i32",
    "GL.SClamp %s, %s, %s : si32",
    "GL.UClamp %u, %u, %u : ui32",
    "ShiftLeftLogical %i, %i : i32, i32",
    "ShiftLeftLogical %i, %c {no_signed_wrap} : i32, i8",
    "ShiftRightLogical %is, %cs : vector<4xi32>, vector<4xi8>",
    "ShiftRightArithmetic %c, %l : i8, i64",
    "BitFieldInsert %is, %is, %c, %l : vector<4xi32>, i8, i64",
    "BitFieldSExtract %i, %c, %l : i32, i8, i64",
    "BitFieldUExtract %i, %c, %l : i32, i8, i64",
    "Select %b, %fs, %fs : i1, vector<4xf32>",
    "Select %bs, %fs, %fs : vector<4xi1>, vector<4xf32>",
    f"Select %b, %array, %array : i1, {ARRAY}",
    f"Select %b, %pair, %pair : i1, {PAIR}",
    f"Constant [2 : i32, 0 : i32] : {PAIR}",
    "Constant [dense<1> : vector<2xi8>, dense<[2, 3]> : vector<2xi8>] "
    ": !spirv.struct<(vector<2xi8>, vector<2xi8>)>",
    "CL.pown %fs, %is : vector<4xf32>, vector<4xi32> -> vector<4xf32>",
    "FConvert %f {fp_rounding_mode = #spirv.fp_rounding_mode<RTZ>} : f32 to f16",
    "Bitcast %cs : vector<4xi8> to f32",
    *(f"{name} %i : i32 to i8" for name in ("SConvert", "UConvert")),
    *(f"{name} %i : i32 to f64" for name in ("ConvertSToF", "ConvertUToF")),
    *(f"{name} %f : f32 to i8" for name in ("ConvertFToS", "ConvertFToU")),
    "FConvert %f : f32 to f16",
    f"Variable : {POINTER}",
    f'Load "Function" %p : {NESTED}',
    f'Store "Function" %p, %nested : {NESTED}',
    f"AccessChain %p[%i, %c] : {POINTER}, i32, i8 -> !spirv.ptr<i32, Function>",
]
CALLER = """
spirv.func @same(%x: i32) -> i32 "None" {
  spirv.ReturnValue %x : i32
}
spirv.func @caller() "None" {
  %c = spirv.Constant 1 : i32
  %v = spirv.Variable init(%c) : !spirv.ptr<i32, Function>
  %r = spirv.FunctionCall @same(%c) : (i32) -> i32
  spirv.Return
}
"""


def function(statement, name="f"):
    used = dict.fromkeys(re.findall(r"%(\w+)", statement))
    arguments = ", ".join(f"%{argument}: {ARGUMENTS[argument]}" for argument in used)
    return f"func.func @{name}({arguments}) {{\n  spirv.{statement}\n  spirv.Return\n}}\n"


def is_well_typed(text):
    try:
        return not first_function(text).function.body.entry.ops[0].unmodelled
    except ReadError:
        return False


@cache
def statements():
    """Each op at least once. Most are written `op %a, %a : T`."""
    regular = (
        f"{op.name.removeprefix('spirv.')} {', '.join([f'%{x}'] * op.operands)} : {ARGUMENTS[x]}"
        for op, x in product(OPS, ("bs", "is", "fs"))
        if op.operands in (1, 2, 3)
        and not op.traits & TERMINATOR
        and not re.search("[SU]Clamp", op.name)
    )
    return [*IRREGULAR, *(each for each in regular if is_well_typed(function(each)))]


def spelled(version, generic=False):
    """One module, with every statement that the version has."""
    table, texts = standard_table(), []
    for text in (CALLER, *(function(each, f"f{n}") for n, each in enumerate(statements()))):
        try:
            texts.append(print_module(read(text, table), table, version, generic=generic))
        except Unspellable:
            continue
    return "".join(texts)


def ops_in(text):
    functions = [placed.function for placed in read(text, standard_table()).functions()]
    assert [each.error for each in functions if each.error] == []
    ops = [op for each in functions for op in each.walk()]
    assert [op.name for op in ops if op.unmodelled or op.unread] == []
    return [
        (op.name, op.operand_types, [x.type for x in op.results], str(dict(op.attributes)))
        if "value" not in op.attributes
        else (op.name, op.type, op["value"].all_lanes())
        for op in ops
    ]


def run(version, text, *flags):
    command = [mlir_opt(version), *flags]
    return subprocess.run(command, input=text, capture_output=True, text=True, check=False)


def test_every_op_has_an_example():
    assert {op[0] for op in ops_in(spelled(24))} >= NAMES


@pytest.mark.parametrize("version", SPELLINGS)
@pytest.mark.parametrize("generic", [False, True])
def test_ops_survive_a_trip_through_mlir_opt(version, generic):
    ours = spelled(version, generic)
    theirs = run(version, ours, *["--mlir-print-op-generic"] * generic)
    assert theirs.stderr == ""
    assert ops_in(theirs.stdout) == ops_in(ours)
    assert ops_in(ours) == ops_in(spelled(version))


@pytest.mark.parametrize("version", SPELLINGS[:-1])
def test_ops_that_a_version_cannot_spell_are_unknown_to_it(version):
    missing = NAMES - {op[0] for op in ops_in(spelled(version))}
    written = [
        next((old for old, last in reversed(list(older_names(name))) if version <= last), name)
        for name in missing
    ]
    # The dialect lets unknown ops pass, and would refuse a known one that has no result.
    result = run(version, "\n".join(f'"{name}"() : () -> ()' for name in written))
    assert result.stdout.count("() -> ()") == len(missing) > 0


ILL_TYPED = [
    "IAdd %b, %b : i1",
    "IAdd %n, %n : index",
    f"IAdd %array, %array : {ARRAY}",
    "FAdd %one, %one : vector<1xf32>",
    "FAdd %five, %five : vector<5xf32>",
    "LogicalAnd %i, %i : i32",
    "IEqual %b, %b : i1",
    "GL.Exp %d : f64",
    "GL.FindUMsb %l : i64",
    "Constant 1 : i24",
    f"Constant [1 : i32] : {PAIR}",
    "All %b : i1",
    "Constant 1 : index",
    f"Constant dense<1> : tensor<4xi32> : {ARRAY}",
    f"Constant dense<1> : tensor<3xi8> : {ARRAY}",
    f"EXT.ConstantCompositeReplicate [1.0 : f32] : {ARRAY}",
    "CompositeConstruct %f, %f : (f32, f32) -> vector<3xf32>",
    "CompositeConstruct %i, %i : (i32, i32) -> vector<2xf32>",
    f"CompositeConstruct %i, %f : (i32, f32) -> {PAIR}",
    "CompositeExtract %fs[4 : i32] : vector<4xf32>",
    "CompositeExtract %f[0 : i32] : f32",
    "CompositeInsert %i, %fs[0 : i32] : i32 into vector<4xf32>",
    "VectorShuffle [0 : i32, 6 : i32] %fs, %two : vector<4xf32>, vector<2xf32> -> vector<2xf32>",
    "VectorShuffle [0 : i32, 1 : i32] %fs, %fs : vector<4xf32>, vector<4xf32> -> vector<3xf32>",
    "VectorShuffle [0 : i32, 1 : i32] %fs, %is : vector<4xf32>, vector<4xi32> -> vector<2xf32>",
    "VectorExtractDynamic %fs[%n] : vector<4xf32>, index",
    "ShiftLeftLogical %is, %i : vector<4xi32>, i32",
    "Select %bs, %f, %f : vector<4xi1>, f32",
    "Bitcast %i : i32 to i32",
    "Bitcast %is : vector<4xi32> to i32",
    "SConvert %i : i32 to si32",
    "ConvertUToF %b : i1 to f32",
    "IAddCarry %b, %b : !spirv.struct<(i1, i1)>",
    "SDot %i, %i : i32 -> i32",
    "SDot %cs, %cs : vector<4xi8> -> i16",
    "Dot %fs, %fs : vector<4xf32> -> f64",
    "Variable init(%i) : !spirv.ptr<i32, Function>",
    'Load "Function" %p : i32',
    f"AccessChain %p[%i] : {POINTER}, i32 -> !spirv.ptr<i32, Function>",
]
ONLY_SPIRV_REJECTS = [
    "Undef : vector<2x2xf32>",
    "Bitcast %c : i8 to vector<8xi1>",
    "CompositeConstruct %fs : (vector<4xf32>) -> vector<4xf32>",
]


@pytest.mark.parametrize("statement", ILL_TYPED + ONLY_SPIRV_REJECTS)
def test_ill_typed(statement):
    with pytest.raises(TypingError):
        first_function(function(statement))


@pytest.mark.parametrize("initializer", ["arith.constant 1", "spirv.Undef"])
def test_an_initializer_is_a_spirv_constant(initializer):
    text = CALLER.replace("spirv.Constant 1", initializer)
    caller = read(text, standard_table()).function_named["caller"]
    assert "gives spirv.Variable '%c', which is no spirv.Constant" in str(caller.error)
    assert "initializer must be" in run(22, text).stderr


@pytest.mark.parametrize("whole", ["array<2 x {}>", "ptr<{}, Function>"])
@pytest.mark.parametrize("part", ["tensor<?xi32>", "complex<f32>", "index"])
def test_an_array_or_pointer_holds_only_spirv_types(whole, part):
    text = f"func.func private @f(!spirv.{whole.format(part)})"
    with pytest.raises(TypingError, match="cannot hold"):
        first_function(text)
    assert "to compose SPIR-V types" in run(22, text).stderr


def test_a_struct_of_tensors_has_no_model():
    placed = first_function("func.func private @f(!spirv.struct<(i8, tensor<?xi8>)>)")
    assert placed.function.arguments[0].type.kind == "!spirv.struct"


def test_a_construct_has_a_limit():
    def construct(count):
        part = Value(I8)
        op = standard_table().create(name, [part] * count, [ArrayType(count, I8)])
        standard_table().ops[name].check(op)

    name = "spirv.CompositeConstruct"
    construct(65_532)
    with pytest.raises(IllTyped, match="65,532"):
        construct(65_533)


def test_mlir_opt_rejects_the_ill_typed_too():
    chunks = "// -----\n".join(function(each, f"f{n}") for n, each in enumerate(ILL_TYPED))
    result = run(22, chunks, "--split-input-file")
    assert "func" not in result.stdout
    assert result.stderr.count("error:") >= len(ILL_TYPED)


@pytest.mark.parametrize(
    ("statement", "name"),
    [
        ("GL.Normalize %fs : vector<4xf32>", "spirv.GL.Normalize"),
    ],
)
def test_what_has_no_model_is_named(statement, name):
    assert first_function(function(statement)).function.body.entry.ops[0].unmodelled == name
