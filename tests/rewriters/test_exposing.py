"""A function that shows nothing is made to return what it computes."""

import verify

FILLS = """
func.func @f(%x: i32) {
  %buffer = memref.alloc() : memref<i32>
  %sum = arith.addi %x, %x : i32
  memref.store %sum, %buffer[] : memref<i32>
  return
}
"""


def counts(source):
    return verify.check(source, lambda text: text.replace("addi", "muli")).counts


def test_a_wrong_store_to_a_local_buffer_shows():
    assert counts(FILLS) == {"refuted": 1}


def test_a_buffer_that_is_freed_is_not_returned():
    freed = FILLS.replace("return", "memref.dealloc %buffer : memref<i32>\n  return")
    assert counts(freed) == {"vacuous": 1}
