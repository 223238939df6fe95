"""What a target owes to memory that it holds in another form than its source."""

import pytest

import verify

BYTES = """
func.func @f(%x: i8) -> i8 {
  %c0 = arith.constant 0 : index
  %m = memref.alloc() : memref<4xi8>
  memref.store %x, %m[%c0] : memref<4xi8>
  %r = memref.load %m[%c0] : memref<4xi8>
  return %r : i8
}"""
WORDS = """
func.func @f(%x: i8) -> i8 {{
  %c0 = arith.constant 0 : index
  %m = memref.alloc() : memref<1xi32>
  %old = vector.load %m[%c0] : memref<1xi32>, vector<1xi32>
  %bytes = vector.bitcast %old : vector<1xi32> to vector<4xi8>
  %set = vector.insert %x, %bytes[0] : i8 into vector<4xi8>
  %new = vector.bitcast %set : vector<4xi8> to vector<1xi32>
  vector.store %new, %m[%c0] : memref<1xi32>, vector<1xi32>
  %word = vector.load %m[%c0] : memref<1xi32>, vector<1xi32>
  %all = vector.bitcast %word : vector<1xi32> to vector<4xi8>
  %r = vector.extract %all[{lane}] : i8 from vector<4xi8>
  return %r : i8
}}"""
UNWRITTEN_TIMES_ZERO = """
func.func @f(%x: i8) -> i8 {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0 : i8
  %m = memref.alloc() : memref<4xi8>
  %old = memref.load %m[%c0] : memref<4xi8>
  %none = arith.andi %old, %zero : i8
  %r = arith.ori %none, %x : i8
  return %r : i8
}"""
FREES = """
func.func @f(%m: memref<i32, 3>) {
  memref.dealloc %m : memref<i32, 3>
  return
}"""
TAKES_A_POINTER = """
spirv.func @f(%m: !spirv.ptr<!spirv.struct<(!spirv.array<1 x i32>)>, Workgroup>) "None" {
  spirv.Return
}"""


def verdict(source, target):
    [result] = verify.check(source, target).results
    return result["verdict"]


@pytest.mark.parametrize(("lane", "expected"), [(0, "proved"), (1, "refuted")])
def test_the_unwritten_bytes_of_a_word_spoil_only_themselves(lane, expected):
    assert verdict(BYTES, WORDS.format(lane=lane)) == expected


def test_unwritten_memory_that_is_not_packed_is_poison():
    assert verdict(BYTES, UNWRITTEN_TIMES_ZERO) == "refuted"


def test_a_pointer_need_not_be_freed():
    assert verdict(FREES, TAKES_A_POINTER) == "proved"
