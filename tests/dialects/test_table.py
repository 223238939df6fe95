"""The table that loads its files on demand says what the whole one does."""

import sys
from importlib import import_module
from pkgutil import walk_packages

from support.command_line import ENV, run

from verify import dialects
from verify.dialects.table import standard_dialects, standard_table
from verify.semantics.definition import Dialect, table_of

WHOLE = table_of(standard_dialects())


def test_each_name_is_found_as_in_the_whole_table():
    for index in ("ops", "spelled", "readings", "operands_from"):
        ours, theirs = getattr(standard_table(), index), getattr(WHOLE, index)
        assert list(ours) == list(theirs)
        for name in (*WHOLE.ops, *WHOLE.spelled, "arith.nothing", "llvm.add", "nothing", ""):
            assert (name in ours, ours.get(name)) == (name in theirs, theirs.get(name)), name
    assert all(hint in standard_table().hints for hint in WHOLE.hints)
    assert "nothing" not in standard_table().hints


def test_no_file_of_ops_is_left_out():
    found = walk_packages(dialects.__path__, "verify.dialects.")
    held = (vars(import_module(each.name)).get("dialect") for each in found)
    defined = [dialect for dialect in held if isinstance(dialect, Dialect)]
    assert {op.name for dialect in defined for op in dialect.ops} == WHOLE.ops.keys()


def test_no_launch_is_left_out():
    from verify.dialects.table import _LAUNCHING, _table_in

    assert _table_in(*_LAUNCHING).launches == WHOLE.launches


def test_a_pair_loads_only_what_it_uses():
    text = "func.func @f(%a: i8) -> i8 {\n %r = arith.addi %a, %a : i8\n return %r : i8\n}"
    script = f"import sys, verify; assert verify.check(*[{text!r}] * 2).ok; print(*sys.modules)"
    loaded = run(sys.executable, "-c", script, env=ENV).stdout.split()
    assert "verify.dialects.arith.integers" in loaded
    unused = [f"verify.dialects.{name}" for name in ("spirv", "scf", "affine", "iree", "tensor")]
    assert [name for name in (*unused, "hypothesis", "z3") if name in loaded] == []
