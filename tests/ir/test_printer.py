"""Generated programs print and read back the same, in each version's spelling."""

import re
from contextlib import suppress

import pytest
from support.helpers import VERSIONS, mlir_opt

from strategies.generation import generate
from verify.dialects.table import standard_table
from verify.ir.errors import Unspellable
from verify.ir.text.printer import print_module
from verify.ir.text.reader import read
from verify.rewriters.program import Program
from verify.rewriters.tool import Tool

COUNT = 150
NARROWER_TYPING = re.compile(
    "cast incompatible|SClamp' op operand|dimension size in vector type|invalid shape cast"
    "|CompositeConstruct' has incorrect number|but got 'vector<\\w+\\d+>'"
)
"""Older versions spell these ops alike, and take fewer types."""


def structure(text):
    """All that a text says of its functions, apart from the names of values."""
    described = []
    for placed in read(text, standard_table()).functions():
        function = placed.function
        assert function.error is None, text
        values = [*function.arguments, *(x for op in function.walk() for x in op.results)]
        ops = [
            (op.name, [values.index(x) for x in op.operands], op.attributes, op.unread)
            for op in function.walk()
        ]
        described.append((function.name, [value.type for value in values], ops))
    return described


def spelled(version, **options):
    for case in generate(version, COUNT, version=version):
        with suppress(Unspellable):
            yield print_module(
                read(case.text, standard_table()), standard_table(), version, **options
            )


@pytest.mark.parametrize("version", VERSIONS)
@pytest.mark.parametrize("flags", ["", "--mlir-print-op-generic"])
def test_programs_survive_each_compiler(version, flags):
    texts, accepted = list(spelled(version)), 0
    for text, output in zip(texts, Tool(mlir_opt(version), flags).rewrite(texts), strict=True):
        assert print_module(read(text, standard_table()), standard_table(), version) == text
        if output.failure:
            assert version < 22 and NARROWER_TYPING.search(output.reason), output.reason
        else:
            assert structure(output.text) == structure(text)
            accepted += 1
    assert accepted > COUNT / 4


def test_generic_syntax_says_the_same():
    custom, generic = list(spelled(22)), list(spelled(22, generic=True))
    assert list(map(structure, generic)) == list(map(structure, custom))
    assert [x.reason for x in Tool(mlir_opt(), "").rewrite(generic) if x.failure] == []


def test_a_program_takes_along_what_it_needs_and_no_more():
    text = Program.read(
        """
        #unused = 1
        !element = i32
        !type = memref<!element>
        func.func @f() -> i32 {
          %0 = call @g() : () -> i32
          return %0 : i32
        }
        func.func private @g() -> i32 {
          %m = memref.get_global @kept : !type
          %0 = memref.load %m[] : !type
          return %0 : i32
        }
        func.func private @unused()
        memref.global @kept : !type
        memref.global @unused_too : !type
    """,
        standard_table(),
    ).text()
    assert "unused" not in text
    assert "@kept" in Tool(mlir_opt(), "")(text)


def test_attributes_in_a_signature_are_printed():
    text = "func.func @f(%a: i8 {llvm.signext}, %b: i8) -> (i8 {llvm.zeroext}) {\n"
    text += "  return %a : i8\n}\n"
    assert Program.read(text, standard_table()).text() == text
