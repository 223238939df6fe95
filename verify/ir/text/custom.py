"""All that an op needs whose syntax no template can say.

def read(p: Parser) -> None:
    p.operand()
    p.results = p.arrow_types()
    p.region(implicit="my.yield")
    p.dictionary()

def write(w: Writer, op: Operation) -> str:
    return words(w(op.operands), w.arrow(op.results), w.region(op.regions[0]), w.dictionary())

Form(Custom(read, write), typing, 1, ANY_COUNT, regions=1, ends_with=("my.yield",))
"""

from typing import NoReturn

from verify.ir.errors import IllTyped
from verify.ir.text.parser import Parser
from verify.ir.text.syntax import Custom
from verify.ir.text.writer import Writer, words

__all__ = ["GENERIC", "Custom", "Parser", "Writer", "words"]


def _refuse(*unused: object) -> NoReturn:
    raise IllTyped("has only generic syntax")


GENERIC = Custom(_refuse, _refuse)
"""The template of an op without custom syntax."""
