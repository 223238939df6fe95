"""Whatever is done to a file, `check` gives verdicts and clean errors."""

import re
from random import Random

import pytest
from support.mutations import mutated

import verify
from strategies.generation import generate
from verify.dialects.table import standard_table
from verify.ir.errors import ReadError
from verify.ir.text.reader import read

_ENVIRONMENT = re.compile(r"attributes \{.*\} ")


def assert_clean(text):
    for against in (None, text):
        results = verify.check(text, against, timeout=0.05).results
        assert results, text
        for result in results:
            assert result["verdict"] != "crash", text
            if result["verdict"] == "error":
                assert re.match(r"(source|target):\d+:\d+: ", result["reason"]), text
    assert "refuted" not in [result["verdict"] for result in results], text


def test_mutated_programs():
    random = Random(0)
    texts = [_ENVIRONMENT.sub("", case.text) for case in generate(0, 100)]
    for _ in range(600):
        assert_clean(mutated(random.choice(texts), random.choice(texts), random))


@pytest.mark.parametrize(
    "type", ["!spirv.struct<()>", "tensor<4x!spirv.struct<()>>", "i0", "i16777215", "() -> ()"]
)
def test_an_odd_type_is_unsupported(type):
    text = f"""func.func @f(%c: i1, %a: {type}, %b: {type}) -> ({type}) {{
      %0 = arith.select %c, %a, %b : {type}
      return %0 : {type}
    }}"""
    for against in (None, text):
        assert verify.check(text, against).counts == {"unsupported": 1}


def reading(text, table):
    try:
        functions = [placed.function for placed in read(text, table).functions()]
    except ReadError as error:
        return str(error)
    ops = [op for function in functions for op in function.walk()]
    return [str(function.error) for function in functions], list(map(repr, ops))


def test_lines_read_before_change_nothing():
    random, table = Random(1), standard_table()
    texts = [_ENVIRONMENT.sub("", case.text) for case in generate(1, 100)]
    for _ in range(1000):
        read(text := random.choice(texts), table)
        text = mutated(text, text, random)
        recalled = reading(text, table)
        table.lines_read.clear()
        assert recalled == reading(text, table), text
