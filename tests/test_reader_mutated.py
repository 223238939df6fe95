"""Whatever is done to a file, `check` gives verdicts and clean errors."""

import re
from random import Random

import pytest
from mutations import mutated

import verify
from strategies.generation import generate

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
