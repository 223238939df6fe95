"""Types and affine attributes, in every spelling."""

import pytest

from verify.dialects.table import standard_table
from verify.ir.errors import ReadError, Source
from verify.ir.text.printer import print_module
from verify.ir.text.read_attributes import AttributeReader
from verify.ir.text.reader import read
from verify.ir.types import DYNAMIC, opaque_part


def parse(text):
    reader = AttributeReader(Source(text))
    attribute = reader.attribute()
    assert reader.finished
    return attribute


@pytest.mark.parametrize(
    "text",
    [
        "memref<f32>",
        "memref<0x?x4xvector<2xi8>, 3>",
        "memref<f32, strided<[], offset: ?>>",
        "memref<4x?xf32, strided<[?, -1], offset: 3>, #gpu.address_space<workgroup>>",
        "memref<4xf32, affine_map<(d0)[s0] -> (d0 * 2 + s0)>, 1 : i32>",
        "vector<2x[4]x[8]xf32>",
        '#hal.device.target<"vulkan", []> : !hal.device',
        "affine_map<(d0) -> (d0 floordiv -9223372036854775808)>",
        "!spirv.ptr<!spirv.struct<(!spirv.rtarray<f32, stride=4> [0])>, StorageBuffer>",
        "!spirv.struct<S, (f32 [0, NonWritable], !spirv.array<2 x i32, stride=4> [4]), Block>",
        "!spirv.struct<(f32, i32 [NonReadable])>",
        "affine_map<(d0, d1)[s0] -> ((d0 + s0) floordiv 4, d0 + (d1 mod s0), 3)>",
        "affine_set<(d0)[s0] : (d0 + -1 >= 0, s0 == 0)>",
    ],
)
def test_it_prints_as_it_was_written(text):
    assert str(parse(text)) == text


@pytest.mark.parametrize(
    ("text", "same"),
    [
        ("memref<4xf32, 0>", "memref<4xf32>"),
        (f"affine_map<(d0) -> (d0 - {-(2**63)})>", f"affine_map<(d0) -> (d0 + {-(2**63)})>"),
        (
            f"affine_map<(d0) -> (1 - d0 * {-(2**63)})>",
            f"affine_map<(d0) -> (1 + d0 * {-(2**63)})>",
        ),
        ("memref<4xf32, affine_map<(i) -> (i)>, 3 : i64>", "memref<4xf32, 3>"),
        ("memref<4xf32, offset: ?, strides: [2]>", "memref<4xf32, strided<[2], offset: ?>>"),
        ("memref<i8, #spv.storage_class<Uniform>>", "memref<i8, #spirv.storage_class<Uniform>>"),
        ("!spv.ptr<!spv.rtarray<i32>, Uniform>", "!spirv.ptr<!spirv.rtarray<i32>, Uniform>"),
        ("affine_map<(i, j) -> (i-j - 2*3)>", "affine_map<(a, b) -> (a + b * -1 + -6)>"),
        ("affine_map<() -> (-7 floordiv 2, -7 ceildiv 2, -7 mod 2)>", "affine_map<()->(-4,-3,1)>"),
        ("affine_set<(i) : (i <= 4)>", "affine_set<(i) : (4 - i >= 0)>"),
    ],
)
def test_spellings_agree(text, same):
    assert parse(text) == parse(same)


@pytest.mark.parametrize(
    ("text", "offset", "strides"),
    [
        ("memref<2x?x3xf32>", 0, (DYNAMIC, 3, 1)),
        ("memref<2x3xf32, affine_map<(i, j) -> (2 * (i * 4 + 1) + j)>>", 2, (8, 1)),
        ("memref<2x3xf32, affine_map<(i, j)[s, t] -> (i * s + t - j)>>", DYNAMIC, (DYNAMIC, -1)),
    ],
)
def test_a_layout_gives_an_offset_and_strides(text, offset, strides):
    assert (parse(text).offset, parse(text).strides) == (offset, strides)


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("memref<*xf32, 3>", "an unranked memref"),
        ("memref<4x4xf32, affine_map<(i, j) -> (j, i)>>", "a memref that is not strided"),
        ("memref<4xf32, affine_map<(i) -> (i mod 2)>>", "a memref that is not strided"),
        ("!spirv.struct<A, (!spirv.ptr<!spirv.struct<A>, Uniform>)>", "!spirv.struct"),
    ],
)
def test_what_has_no_model_is_named(text, kind):
    assert opaque_part(parse(text)).kind == kind


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("memref<4xf32, strided<[1, 1]>>", "invalid layout"),
        ("memref<[4]xf32>", "invalid size"),
        ("!spirv.ptr<f32, Nowhere>", "expected a storage class"),
        ("!spirv.struct<(f32 [0], f32)>", "for every member"),
        ("affine_map<(i, j) -> (i * j)>", "not affine"),
        ("affine_map<(i) -> (k)>", "undeclared"),
        (f"affine_map<(i) -> ({'i + ' * 5000}i)>", "limit of 200"),
    ],
    ids=lambda text: text[:30],
)
def test_a_fault_is_located(text, cause):
    with pytest.raises(ReadError, match=f"^<input>:1:[0-9]+: .*{cause}"):
        parse(text)


def test_an_old_version_gets_its_own_strides():
    module = read("func.func private @f(memref<4xf32, strided<[2]>>)", standard_table())
    assert "memref<4xf32, offset: 0, strides: [2]>" in print_module(module, standard_table(), 15)
