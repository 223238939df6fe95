"""Whatever is done to a file, `check` gives verdicts and clean errors."""

import re
from contextlib import suppress
from random import Random

import pytest
from support.mutations import mutated

import verify
from strategies.generation import generate
from verify.dialects.table import standard_table
from verify.ir.errors import ReadError, Unspellable
from verify.ir.text.printer import print_module
from verify.ir.text.reader import read
from verify.ir.text.syntax import NEWEST

_ENVIRONMENT = re.compile(r"attributes \{.*\} ")


def assert_clean(text):
    for against in (None, text):
        results = verify.check(text, against, timeout=0.05).results
        assert results, text
        for result in results:
            assert result["verdict"] != "crash", text
            assert "internal" not in result.get("reason", ""), text
            if result["verdict"] == "error":
                assert re.match(r"(source|target):\d+:\d+: ", result["reason"]), text
    assert "refuted" not in [result["verdict"] for result in results], text


def test_mutated_programs():
    random = Random(0)
    texts = [_ENVIRONMENT.sub("", case.text) for case in generate(0, 100)]
    for _ in range(400):
        assert_clean(mutated(random.choice(texts), random.choice(texts), random))


def test_mutated_regions_and_buffers():
    """In both syntaxes. What is still well formed must print, and read back."""
    random, table = Random(2), standard_table()
    texts = [case.text for case in generate(2, 60, ops=["scf", "cf", "memref", "affine", "vector"])]
    texts = [_ENVIRONMENT.sub("", text) for text in texts if len(text) < 2000]
    assert all(any(f"{name}." in text for text in texts) for name in ("scf", "cf", "memref"))
    for text in texts.copy():
        with suppress(Unspellable):
            texts.append(print_module(read(text, table), table, generic=True))
    well_formed = 0
    for number in range(1500):
        text = mutated(random.choice(texts), random.choice(texts), random)
        with suppress(ReadError):
            module = read(text, table)
            if not any(
                each.function.error or each.function.verbatim for each in module.functions()
            ):
                well_formed += 1
                with suppress(Unspellable):
                    again = read(print_module(module, table, NEWEST), table)
                    assert not any(each.function.error for each in again.functions()), text
        if number % 25 == 0:
            assert_clean(text)
    assert well_formed > 100


@pytest.mark.parametrize(
    ("depth", "verdict"), [(60, "proved"), (190, "unsupported"), (5000, "error")]
)
def test_deep_regions_get_a_verdict(depth, verdict):
    body = "scf.if %c {\n" * depth + "}\n" * depth
    text = f"func.func @f(%c: i1) -> i1 {{\n{body}return %c : i1\n}}"
    assert verify.check(text, "func.func @f(%c: i1) -> i1 { return %c : i1 }").counts == {
        verdict: 1
    }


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
