"""Programs that are lowered as the functions of one module."""

from support.helpers import mlir_opt

import verify
from verify.dialects.table import standard_table
from verify.rewriters.program import Program

WITH_A_MAP = """func.func @f(%a: index) -> index {
  %r = affine.apply affine_map<(i) -> (i * 3)>(%a)
  return %r : index
}"""


def test_each_target_stands_without_the_aliases_of_the_module():
    programs = [Program.read(WITH_A_MAP, standard_table())] * 30
    [text] = {each.text() for each in verify.Tool(mlir_opt(), "--cse").lower(programs)}
    assert verify.check(WITH_A_MAP, text).counts == {"proved": 1}
