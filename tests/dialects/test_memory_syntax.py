"""Spellings and typing rules of the memory ops, against the real compilers."""

import re
import subprocess

import pytest
from support.helpers import SPELLINGS, first_function, mlir_opt

from verify.dialects.memref.atomics import RmwKind
from verify.dialects.spirv import atomics, chains, globals, memory
from verify.dialects.table import standard_table
from verify.ir.errors import TypingError, Unspellable
from verify.ir.program import Module, Operation
from verify.ir.text.printer import print_module
from verify.ir.text.reader import read

TABLE = standard_table()
ROW, GRID, LONG = "memref<4xi32>", "memref<4x?xi32>", "memref<?xi32>"
WORD, REAL = "!spirv.ptr<i32, CrossWorkgroup>", "!spirv.ptr<f32, CrossWorkgroup>"
BLOCK = "!spirv.ptr<!spirv.struct<(f32 [0], !spirv.rtarray<i32, stride=4> [4])>, StorageBuffer>"
ARRAY, GENERIC = "!spirv.ptr<!spirv.array<4 x i32>, CrossWorkgroup>", "!spirv.ptr<i32, Generic>"
ARGUMENTS = {
    **{"i": "index", "x": "i32", "y": "f32", "row": ROW, "grid": GRID, "long": LONG},
    "square": "memref<4x4xi32>",
    **{"bytes": "memref<64xi8>", "shape": "memref<2xindex>", "reals": "memref<f32>"},
    **{"p": WORD, "q": REAL, "block": BLOCK, "array": ARRAY, "any": GENERIC},
}
ON_INTEGERS = [kind for kind in RmwKind("kind").cases if not kind.endswith("f")]
ON_FLOATS = [kind for kind in RmwKind("kind").cases if kind.endswith("f")]
BINARY = ("IAdd", "ISub", "And", "Or", "Xor", "SMax", "SMin", "UMax", "UMin", "Exchange")

STATEMENTS = [
    f"memref.load %grid[%i, %i] : {GRID}",
    f"memref.load %row[%i] {{nontemporal = true, alignment = 4 : i64}} : {ROW}",
    f"memref.store %x, %row[%i] {{nontemporal = true}} : {ROW}",
    "memref.store %y, %reals[] : memref<f32>",
    f"memref.copy %row, %long : {ROW} to {LONG}",
    f"memref.prefetch %row[%i], write, locality<3>, data : {ROW}",
    f"memref.alloc(%i) {{alignment = 8 : i64}} : {GRID}",
    f"memref.alloca() : {ROW}",
    f"memref.dealloc %row : {ROW}",
    f"memref.realloc %row(%i) {{alignment = 8 : i64}} : {ROW} to {LONG}",
    f"memref.realloc %long : {LONG} to {ROW}",
    "memref.alloca_scope -> i32 { memref.alloca_scope.return %x : i32 }",
    "memref.alloca_scope { }",
    f"memref.cast %row : {ROW} to {LONG}",
    f"memref.memory_space_cast %row : {ROW} to memref<4xi32, 1>",
    f"memref.assume_alignment %row, 16 : {ROW}",
    f"%0 = memref.assume_alignment %row, 16 : {ROW}",
    f"memref.subview %long[0] [%i] [1] : {LONG} to {LONG}",
    f"memref.subview %square[0, 0] [1, 4] [1, 1] : memref<4x4xi32> to {ROW}",
    f"memref.reinterpret_cast %grid to offset: [0], sizes: [%i], strides: [1] : {GRID} to {LONG}",
    f"memref.view %bytes[%i][%i] : memref<64xi8> to {LONG}",
    "memref.transpose %square (i, j) -> (j, i) : memref<4x4xi32>"
    " to memref<4x4xi32, strided<[1, 4]>>",
    f"memref.collapse_shape %grid [[0, 1]] : {GRID} into {LONG}",
    f"memref.expand_shape %long [[0, 1]] output_shape [4, %i] : {LONG} into {GRID}",
    f"memref.reshape %grid(%shape) : ({GRID}, memref<2xindex>) -> memref<?x?xi32>",
    f"memref.distinct_objects %row, %long : {ROW}, {LONG}",
    f"memref.load %row[%i] {{invariant = true}} : {ROW}",
    f"memref.dim %grid, %i : {GRID}",
    f"memref.rank %grid : {GRID}",
    f"memref.extract_strided_metadata %row : {ROW} -> memref<i32>, index, index, index",
    *(f"memref.atomic_rmw {kind} %x, %row[%i] : (i32, {ROW}) -> i32" for kind in ON_INTEGERS),
    *(f"memref.atomic_rmw {kind} %y, %reals[] : (f32, memref<f32>) -> f32" for kind in ON_FLOATS),
    f"memref.generic_atomic_rmw %row[%i] : {ROW} {{ ^bb0(%0: i32): memref.atomic_yield %x : i32 }}",
    "spirv.Variable : !spirv.ptr<i32, Function>",
    'spirv.Load "CrossWorkgroup" %p ["Volatile|Aligned", 4] : i32',
    'spirv.Store "CrossWorkgroup" %p, %x ["Nontemporal"] : i32',
    'spirv.CopyMemory "CrossWorkgroup" %p, "Generic" %any ["Aligned", 4], ["Volatile"] : i32',
    'spirv.CopyMemory "CrossWorkgroup" %p, "Generic" %any ["Volatile"], ["Aligned", 8] : i32',
    'spirv.CopyMemory "CrossWorkgroup" %p, "Generic" %any : i32',
    f"%0 = spirv.Constant 1 : i32\nspirv.AccessChain %block[%0, %x] : {BLOCK}, i32, i32"
    " -> !spirv.ptr<i32, StorageBuffer>",
    f"spirv.InBoundsAccessChain %array[%x] : {ARRAY}, i32 -> {WORD}",
    f"spirv.PtrAccessChain %array[%x %x] : {ARRAY}, i32, i32 -> {WORD}",
    f"spirv.InBoundsPtrAccessChain %p[%x] : {WORD}, i32 -> {WORD}",
    f"spirv.Bitcast %p : {WORD} to {REAL}",
    f"spirv.PtrCastToGeneric %p : {WORD} to {GENERIC}",
    f"spirv.GenericCastToPtr %any : {GENERIC} to {WORD}",
    *(f"spirv.Atomic{name} <Device> <AcquireRelease> %p, %x : {WORD}" for name in BINARY),
    *(f"spirv.AtomicI{way}crement <Workgroup> <None> %p : {WORD}" for way in ("In", "De")),
    *(
        f"spirv.AtomicCompareExchange{weak} <Device> <Acquire> <None> %p, %x, %x : {WORD}"
        for weak in ("", "Weak")
    ),
    f"spirv.EXT.AtomicFAdd <Device> <Release|UniformMemory> %q, %y : {REAL}",
    f"spirv.AtomicLoad <Device> <None> %p : {WORD}",
    f"spirv.AtomicStore <Device> <None> %p, %x : {WORD}",
]
MODULES = [
    f"""module {{
      memref.global "private" constant @a : {ROW} = dense<[1, 2, 3, 4]> {{alignment = 64 : i64}}
      memref.global @b : memref<f32> = uninitialized
      memref.global "private" @c : {ROW}
      func.func @f() {{
        %0 = memref.get_global @a : {ROW}
        spirv.Return
      }}
    }}""",
    f"""spirv.module Logical GLSL450 {{
      spirv.GlobalVariable @a bind(0, 1) {{aliased}} : {BLOCK}
      spirv.GlobalVariable @b built_in("WorkgroupId") : !spirv.ptr<vector<3xi32>, Input>
      spirv.func @f() "None" {{
        %0 = spirv.mlir.addressof @a : {BLOCK}
        spirv.Return
      }}
    }}""",
]


def function(statement):
    used = dict.fromkeys(re.findall(r"%([a-z]+)", statement))
    arguments = ", ".join(f"%{argument}: {ARGUMENTS[argument]}" for argument in used)
    return f"func.func @f({arguments}) {{\n  {statement}\n  spirv.Return\n}}"


def spelled(version, generic=False):
    """Each example that the version can spell."""
    texts = []
    for text in (*map(function, STATEMENTS), *MODULES):
        if generic and version < 22 and "atomic_rmw" in text:  # Renamed, and its kinds renumbered.
            continue
        if version < 16:  # The layout must be spelled as the version would.
            text = text.replace("strided<[1, 4]>", "affine_map<(i, j) -> (j * 4 + i)>")
        try:
            texts.append(print_module(read(text, TABLE), TABLE, version, generic=generic))
        except Unspellable:
            continue
    return texts


def ops_of(module):
    for item in module.items:
        if isinstance(item, Module):
            yield from ops_of(item)
        elif isinstance(item, Operation):
            yield item
        else:
            assert not item.error
            yield from item.walk()


def ops_in(texts):
    ops = [op for text in texts for op in ops_of(read(text, TABLE))]
    assert [op.name for op in ops if op.unmodelled or op.unread] == []
    # Whether assume_alignment has a result is the version's affair.
    return [
        (op.name.removesuffix("_only"), op.operand_types, dict(op.attributes))
        + (() if "assume" in op.name else tuple(x.type for x in op.results))
        for op in ops
    ]


def through(version, texts, *flags):
    command = [mlir_opt(version), "--split-input-file", *flags]
    text = "\n// -----\n".join(texts)
    return subprocess.run(command, input=text, capture_output=True, text=True, check=False)


def test_every_op_has_an_example():
    parts = (atomics, chains, globals, memory)
    names = {op.name for text in spelled(24) for op in ops_of(read(text, TABLE))}
    assert {op.name for part in parts for op in part.dialect.ops} <= names
    assert {name for name in TABLE.ops if name.startswith("memref.")} <= names


@pytest.mark.parametrize("version", SPELLINGS)
@pytest.mark.parametrize("generic", [False, True])
def test_ops_survive_a_trip_through_mlir_opt(version, generic):
    ours = spelled(version, generic)
    theirs = through(version, ours, *["--mlir-print-op-generic"] * generic)
    assert re.findall("error: .*", theirs.stderr) == []
    assert ops_in([theirs.stdout]) == ops_in(ours)


@pytest.mark.parametrize("version", [15, 19])
def test_old_numbers_of_atomic_kinds_are_printed(version):
    text = function(f"memref.atomic_rmw ori %x, %row[%i] : (i32, {ROW}) -> i32")
    generic = print_module(read(text, TABLE), TABLE, version, generic=True)
    assert "atomic_rmw ori" in through(version, [generic]).stdout


@pytest.mark.parametrize("version", [13, 16])
def test_sizes_of_an_old_expand_shape_are_implied(version):
    text = function(f"memref.expand_shape %long [[0, 1]] : {LONG} into {GRID}")
    ours = print_module(read(text, TABLE), TABLE, version)
    assert ops_in([through(version, [ours]).stdout]) == ops_in([text])


ILL_TYPED = [
    f"memref.load %grid[%i] : {GRID}",
    f"memref.store %y, %row[%i] : {ROW}",
    f"memref.alloc() : {LONG}",
    f"memref.cast %row : {ROW} to memref<5xi32>",
    f"memref.copy %row, %grid : {ROW} to {GRID}",
    f"memref.subview %row[0] [2] [1] : {ROW} to {ROW}",
    f"memref.view %row[%i][] : {ROW} to {ROW}",
    f"memref.collapse_shape %grid [[0], [1]] : {GRID} into {LONG}",
    f"memref.atomic_rmw addf %x, %row[%i] : (i32, {ROW}) -> i32",
    'spirv.Load "Function" %p : i32',
    'spirv.Store "CrossWorkgroup" %p, %y : f32',
    f"spirv.AccessChain %array[%x] : {ARRAY}, i32 -> {REAL}",
    f"spirv.AtomicIAdd <Device> <None> %q, %y : {REAL}",
    f"spirv.Variable : {WORD}",
]


def test_what_the_compiler_rejects_is_ill_typed():
    for statement in ILL_TYPED:
        with pytest.raises(TypingError):
            first_function(function(statement))
    assert "func" not in through(22, map(function, ILL_TYPED)).stdout
