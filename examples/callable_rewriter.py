"""A rewriter is any function from MLIR text to MLIR text. This one has a fault to find."""

import verify


def divide_by_shifting(text: str) -> str:
    """Turns `x / 2` into `x >> 1`, which rounds the wrong way for a negative x."""
    return text.replace("arith.constant 2 :", "arith.constant 1 :").replace("divsi", "shrsi")


HALF = """
func.func @half(%x: i32) -> i32 {
  %two = arith.constant 2 : i32
  %r = arith.divsi %x, %two : i32
  return %r : i32
}
"""

if __name__ == "__main__":
    print(verify.check(HALF, divide_by_shifting))
