"""Whatever the generator draws can be read again as a real compiler prints it."""

import pytest
from support.helpers import mlir_opt

import verify
from strategies.generation import OPS, generate
from verify.decide.judge import lower_all
from verify.decide.settings import Settings
from verify.rewriters.program import Program


@pytest.mark.parametrize("version", [22, 24])
def test_each_op_is_read_as_the_compiler_prints_it(version):
    tool, settings = verify.Tool(mlir_opt(version), "--strip-debuginfo"), Settings()
    cases = [case for op in sorted(OPS) for case in generate(0, 1, ops=[op], version=version)]
    programs = [Program.read(case.text, settings.table) for case in cases]
    lowerings = [each.lowering for each in lower_all(programs, tool, settings)]
    assert [each.reason for each in lowerings if each.obstacle == "unread"] == []
    assert sum(bool(each.placed) for each in lowerings) > 0.9 * len(OPS)
