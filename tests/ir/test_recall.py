"""A line that was read before gives the op that reading it anew would."""

from verify.dialects.table import standard_table
from verify.ir.text.reader import read


def first_op(line):
    text = f"func.func @f(%a: i19, %b: i19) -> i19 {{\n  %r = {line} : i19\n  return %r : i19\n}}"
    return next(next(read(text, standard_table()).functions()).walk())


def test_a_repeated_operand_says_nothing_of_the_order_of_two():
    for names in ("aa", "bb", "ab", "ba", "aa"):
        op = first_op(f"arith.subi %{names[0]}, %{names[1]}")
        assert "".join(operand.name for operand in op.operands) == names


def test_hints_are_kept():
    line = "arith.muli %a, %b {lowering_config = 7}"
    assert first_op(line).hints == first_op(line).hints != ()
