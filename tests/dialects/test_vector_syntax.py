"""How the vector and tensor ops are written and typed, in each version."""

import subprocess

import pytest
from support import shaped_snippets
from support.helpers import SPELLINGS, first_function, mlir_opt
from support.vector_snippets import contraction, function

from verify.dialects.table import standard_table
from verify.ir.errors import TypingError, Unspellable
from verify.ir.text.printer import print_module
from verify.ir.text.reader import read
from verify.refinement.refines import Options, refines

TABLE = standard_table()
DOT = contraction("i,i,", "r")


def strided(op, types, **attributes):
    entries = ", ".join(f"{key} = {value}" for key, value in attributes.items())
    return f"vector.{op} {{{entries}}} : {types}"


def extract_slice(offset, size, stride, lanes):
    types = f"vector<4xf32> to vector<{lanes}xf32>"
    return strided("extract_strided_slice %v", types, offsets=offset, sizes=size, strides=stride)


def insert_slice(offsets, strides):
    types = "vector<2xf32> into vector<2x4xf32>"
    return strided("insert_strided_slice %p, %w", types, offsets=offsets, strides=strides)


# By the first and the last version that can say them.
SPELLABLE = {
    (13, 24): [
        "vector.splat %f : vector<2x2xf32>",
        "vector.broadcast %one : vector<1xf32> to vector<2x4xf32>",
        "vector.extract %w[1] : vector<4xf32> from vector<2x4xf32>",
        "vector.insert %f, %w[1, 3] : f32 into vector<2x4xf32>",
        extract_slice([1], [2], [1], 2),
        insert_slice([1, 2], [1]),
        "vector.shuffle %v, %p [5, 0] : vector<4xf32>, vector<2xf32>",
        "vector.bitcast %h : vector<4xf16> to vector<2xi32>",
        "vector.shape_cast %w : vector<2x4xf32> to vector<8xf32>",
        "vector.transpose %w, [1, 0] : vector<2x4xf32> to vector<4x2xf32>",
        "vector.constant_mask [1, 2] : vector<2x4xi1>",
        "vector.create_mask %i, %j : vector<2x4xi1>",
        "vector.fma %v, %v, %v : vector<4xf32>",
        "vector.reduction <add>, %v, %f : vector<4xf32> into f32",
        "vector.reduction <maxsi>, %ints : vector<4xi32> into i32",
        "vector.outerproduct %p, %v, %w : vector<2xf32>, vector<4xf32>",
        "vector.outerproduct %v, %f, %v {kind = #vector.kind<mul>} : vector<4xf32>, f32",
        f"{DOT} %h, %h, %f : vector<4xf16>, vector<4xf16> into f32",
        contraction("ik,k,i", "pr", ", kind = #vector.kind<mul>")
        + "%w, %v, %p : vector<2x4xf32>, vector<4xf32> into vector<2xf32>",
        "tensor.splat %f : tensor<2x3xf32>",
        "tensor.from_elements %f, %g : tensor<2xf32>",
        "tensor.extract %d[%i, %j] : tensor<?x4xf32>",
        "tensor.insert %f into %d[%i, %j] : tensor<?x4xf32>",
        "tensor.dim %d, %i : tensor<?x4xf32>",
        "tensor.cast %t : tensor<4xf32> to tensor<?xf32>",
        "tensor.extract_slice %d[%i, 1] [%j, 1] [2, 1] : tensor<?x4xf32> to tensor<?xf32>",
        "tensor.insert_slice %t into %d[%i, 0] [1, 4] [1, 1] : tensor<4xf32> into tensor<?x4xf32>",
    ],
    (13, 14): ["vector.multi_reduction <add>, %w [0] : vector<2x4xf32> to vector<4xf32>"],
    (13, 19): [
        "vector.extractelement %v[%n : i32] : vector<4xf32>",
        "vector.insertelement %f, %v[%n : i32] : vector<4xf32>",
    ],
    (14, 19): ["vector.insert %z, %v[1] : vector<f32> into vector<4xf32>"],
    (14, 24): [
        "vector.splat %f : vector<f32>",
        "vector.broadcast %z : vector<f32> to vector<2xf32>",
        "vector.extract %z[] : f32 from vector<f32>",
        "vector.extract %v[%i] : f32 from vector<4xf32>",
        "vector.insert %f, %z[] : f32 into vector<f32>",
        "vector.insert %f, %v[%i] : f32 into vector<4xf32>",
        "vector.extractelement %z[] : vector<f32>",
        "vector.extractelement %v[%i : index] : vector<4xf32>",
        "vector.insertelement %f, %z[] : vector<f32>",
        "vector.insertelement %f, %v[%i : index] : vector<4xf32>",
        "vector.bitcast %z : vector<f32> to vector<i32>",
        "vector.constant_mask [1] : vector<i1>",
        "vector.create_mask %i : vector<i1>",
        "%r, %x = vector.scan <mul>, %w, %v {inclusive = false, reduction_dim = 0}"
        " : vector<2x4xf32>, vector<4xf32>",
        "vector.reduction <minui>, %ints : vector<4xi32> into i32",
        "vector.reduction <maximumf>, %p : vector<2xf32> into f32",
        "tensor.from_elements %f, %g : tensor<2x1xf32>",
    ],
    (15, 24): [
        "vector.reduction <xor>, %ints, %n : vector<4xi32> into i32",
        "vector.multi_reduction <add>, %w, %f [0, 1] : vector<2x4xf32> to f32",
    ],
    (16, 24): [
        "vector.shuffle %z, %z [1, 0] : vector<f32>, vector<f32>",
        "vector.transpose %z, [] : vector<f32> to vector<f32>",
        "vector.fma %z, %z, %z : vector<f32>",
        "vector.reduction <add>, %z : vector<f32> into f32",
    ],
    (19, 24): [
        "vector.extract %w[%i, 1] : f32 from vector<2x4xf32>",
        "vector.insert %v, %w[%i] : vector<4xf32> into vector<2x4xf32>",
        "vector.shape_cast %z : vector<f32> to vector<1xf32>",
        "vector.interleave %z, %z : vector<f32> -> vector<2xf32>",
        "%r, %x = vector.deinterleave %w : vector<2x4xf32> -> vector<2x2xf32>",
        "vector.from_elements %f, %g : vector<2x1xf32>",
        "vector.step : vector<4xindex>",
        "vector.reduction <add>, %v, %f fastmath<nnan,reassoc> : vector<4xf32> into f32",
        "tensor.splat %f[%i] : tensor<2x?xf32>",
    ],
    (19, 22): ["vector.extract %v[1] : vector<1xf32> from vector<4xf32>"],
    (24, 24): [
        "vector.step : vector<258xi8>",
        "vector.reduction <maximumnumf>, %p : vector<2xf32> into f32",
        "vector.multi_reduction <minimumnumf>, %p, %f fastmath<nnan> [0] : vector<2xf32> to f32",
        contraction("i,i,", "r", ", fastmath = #arith.fastmath<ninf>")
        + "%p, %p, %f : vector<2xf32>, vector<2xf32> into f32",
    ],
    (22, 24): [
        "vector.extract %v[-1] : f32 from vector<4xf32>",
        "vector.insert %f, %v[-1] : f32 into vector<4xf32>",
        "vector.shuffle %v, %v [-1, 7] : vector<4xf32>, vector<4xf32>",
        "%x, %r = vector.to_elements %p : vector<2xf32>",
        "tensor.splat %v : tensor<2xvector<4xf32>>",
    ],
}

ILL_TYPED = [
    "vector.splat %n : vector<2xf32>",
    "vector.splat %f : tensor<2xf32>",
    "vector.broadcast %p : vector<2xf32> to vector<4xf32>",
    "vector.broadcast %one : vector<1xf32> to vector<f32>",
    "vector.extract %v[4] : f32 from vector<4xf32>",
    "vector.extract %v[-2] : f32 from vector<4xf32>",
    "vector.extract %v[0, 0] : f32 from vector<4xf32>",
    "vector.extract %w[0] : f32 from vector<2x4xf32>",
    "vector.extract %v[%n] : f32 from vector<4xf32>",
    "vector.insert %f, %w[0] : f32 into vector<2x4xf32>",
    "vector.extractelement %w[%n : i32] : vector<2x4xf32>",
    "vector.extractelement %v[] : vector<4xf32>",
    "vector.insertelement %n, %v[%n : i32] : vector<4xf32>",
    extract_slice([3], [2], [1], 2),
    extract_slice([0], [2], [2], 2),
    extract_slice([0], [2], [1], 3),
    extract_slice([0, 0], [2, 1], [1, 1], 2),
    insert_slice([2, 0], [1]),
    insert_slice([0, 3], [1]),
    insert_slice([0], [1]),
    "vector.shuffle %v, %p [6] : vector<4xf32>, vector<2xf32>",
    "vector.shuffle %v, %p [] : vector<4xf32>, vector<2xf32>",
    "vector.shuffle %v, %w [0] : vector<4xf32>, vector<2x4xf32>",
    "vector.interleave %p, %p : vector<2xf32> -> vector<2xf32>",
    "%r, %x = vector.deinterleave %v : vector<4xf32> -> vector<4xf32>",
    "%r, %x = vector.deinterleave %one : vector<1xf32> -> vector<1xf32>",
    "vector.from_elements %f : vector<2xf32>",
    "vector.to_elements %p : vector<2xf32>",
    "vector.bitcast %w : vector<2x4xf32> to vector<4x2xi32>",
    "vector.shape_cast %w : vector<2x4xf32> to vector<4xf32>",
    "vector.transpose %w, [0, 0] : vector<2x4xf32> to vector<2x2xf32>",
    "vector.step : vector<4xi4>",
    "vector.constant_mask [2, 0] : vector<4x2xi1>",
    "vector.constant_mask [5] : vector<4xi1>",
    "vector.create_mask %i : vector<4x2xi1>",
    "vector.fma %f, %f, %f : f32",
    "vector.reduction <xor>, %v : vector<4xf32> into f32",
    "vector.reduction <sum>, %v : vector<4xf32> into f32",
    "vector.reduction <add>, %w : vector<2x4xf32> into f32",
    "vector.multi_reduction <add>, %w, %v [1] : vector<2x4xf32> to vector<4xf32>",
    "vector.outerproduct %v, %p, %w : vector<4xf32>, vector<2xf32>",
    f"{DOT} %v, %p, %f : vector<4xf32>, vector<2xf32> into f32",
    f"{DOT} %v, %h, %f : vector<4xf32>, vector<4xf16> into f32",
    f"{DOT} %v, %v, %z : vector<4xf32>, vector<4xf32> into vector<f32>",
    contraction("i,i,i", "p") + "%v, %v, %v : vector<4xf32>, vector<4xf32> into vector<4xf32>",
    "tensor.splat %n : tensor<2xf32>",
    "tensor.splat %f : tensor<?xf32>",
    "tensor.splat %f : vector<2xf32>",
    "tensor.from_elements %f : tensor<2xf32>",
    "tensor.extract %d[%i] : tensor<?x4xf32>",
    "tensor.insert %n into %t[%i] : tensor<4xf32>",
    "tensor.dim %t, %n : tensor<4xf32>",
    "tensor.cast %t : tensor<4xf32> to tensor<5xf32>",
    "tensor.extract_slice %t[0] [2] [1] : tensor<4xf32> to tensor<?xf32>",
    "tensor.insert_slice %t into %d[0, 0] [2, 4] [1, 1] : tensor<4xf32> into tensor<?x4xf32>",
]

PROGRAMS = [
    (ops, span)
    for span, listed in (*SPELLABLE.items(), *shaped_snippets.SPELLABLE.items())
    for ops in listed
]


def spelled(text, version):
    try:
        return print_module(read(text, TABLE), TABLE, version)
    except Unspellable:
        return None


def test_every_op_is_listed():
    names = {op.name for ops, _ in PROGRAMS for op in first_function(function(ops)).function.walk()}
    names.add("tensor.parallel_insert_slice")  # It stands only in an scf.forall.
    assert names >= {name for name in TABLE.ops if name.startswith(("vector.", "tensor."))}


@pytest.mark.parametrize(("ops", "span"), PROGRAMS)
def test_only_the_versions_that_have_a_form_spell_it(ops, span):
    spelling = [version for version in SPELLINGS if spelled(function(ops), version)]
    assert spelling == [version for version in SPELLINGS if span[0] <= version <= span[1]]


@pytest.mark.parametrize("flags", [[], ["--mlir-print-op-generic"]], ids=["custom", "generic"])
@pytest.mark.parametrize("version", SPELLINGS)
def test_programs_survive_mlir_opt(version, flags):
    texts = [function(ops, f"f{n}") for n, (ops, _) in enumerate(PROGRAMS)]
    kept = [(text, ours) for text in texts if (ours := spelled(text, version))]
    module = "".join(ours for _, ours in kept)
    run = subprocess.run([mlir_opt(version), *flags], input=module, text=True, capture_output=True)
    assert run.returncode == 0, run.stderr
    for (text, ours), theirs in zip(kept, read(run.stdout, TABLE).functions(), strict=True):
        assert theirs.function.error is None
        assert spelled(ours, version) == ours
        outcome = refines(first_function(text), theirs, TABLE, Options(minimal=False))
        assert outcome.verdict == "proved" or outcome.bound, (text, outcome.reason)


@pytest.mark.parametrize("ops", ILL_TYPED + shaped_snippets.ILL_TYPED)
def test_ill_typed(ops):
    with pytest.raises(TypingError):
        function(ops)


def test_a_contraction_takes_its_attributes_from_an_alias():
    head, trait = DOT.split(" ", 1)
    operands = "%v, %v, %f : vector<4xf32>, vector<4xf32> into f32"
    inline = function(f"{DOT} {operands}")
    aliased = f"#dot = {trait}\n" + inline.replace(DOT, f"{head} #dot")
    assert spelled(aliased, 22) == spelled(inline, 22)
